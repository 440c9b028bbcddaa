"""The workspace follows what other programs write to the project."""

import workbench
from tests.gui.panels.test_training import step_to
from tests.processes import COMMAND, run_python


def test_the_command_line_adds_to_the_open_project_and_neither_loses_work(user):
    step_to(user, 258)
    words = ["train", "--project", user.workspace.project.path, "--corpus", "prose"]

    assert run_python(COMMAND, *words, "--vocab-size", "300").returncode == 0

    user.wait(lambda: user.experiments == [["prose, byte-bpe", "300"], ["Training…", "258"]])
    user.press("Pause")
    user.settle()
    assert user.experiments == [["prose, byte-bpe", "300"], ["prose, byte-bpe (2)", "400"]]


def test_an_experiment_that_appears_where_none_was_is_shown(user, tokenizer):
    user.workspace.project.store("late", tokenizer)

    user.wait(lambda: user.workspace.sized)

    assert user.workspace.selection_name == "late"


def test_a_write_while_the_project_is_being_opened_is_listed(user, tokenizer, tmp_path):
    with workbench.Project.open(tmp_path / "other.tokproj", create=True) as other:
        user.workspace.open_project(other.path)
        # The listing has been read by then, but the window has not heard of it.
        user.workspace._opener._thread.submit(bool).result()
        other.store("late", tokenizer)
    user.settle()

    assert [name for name, _ in user.experiments] == ["late"]
