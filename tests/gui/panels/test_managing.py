import shlex

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from tests.gui.driver import cells
from tests.gui.panels.test_training import step_to
from tests.project.test_project import execute
from tests.support import PROSE, train
from workbench.gui.panels.corpora.import_dialog import Request
from workbench.gui.panels.training.sweep_dialog import SweepDialog
from workbench.gui.widgets.dialogs import DetailsDialog
from workbench.gui.widgets.fields import parse_sizes


def press_key(user, table, key):
    user.activate()
    if not table.isVisible():
        user.menu("Experiments", "Edit")
    table.setFocus()
    user.qtbot.keyClick(table, key)


def test_rename_annotate_duplicate_and_delete_an_experiment(trained):
    table, corpus = trained.window.panels["experiments"].table, trained.workspace.corpora[0]
    press_key(trained, table, Qt.Key.Key_F2)
    dialog = trained.dialog(DetailsDialog)
    assert corpus.sha256 in dialog.facts.toPlainText()
    assert "Held out: 0.05" in dialog.facts.toPlainText()
    trained.type(dialog.name, "<b>best")
    trained.type(dialog.note, "a note")
    trained.press("Save", dialog)
    trained.settle()
    trained.menu("Duplicate", "Experiment")
    trained.settle()
    assert trained.experiments == [["<b>best", "400"], ["<b>best copy", "400"]]
    assert (trained.workspace.selection.name, trained.workspace.selection.note) == (
        "<b>best copy",
        "a note",
    )

    for left in (["<b>best"], []):
        press_key(trained, table, Qt.Key.Key_Delete)
        trained.settle()
        assert [it.name for it in trained.workspace.project.experiments()] == left
        assert trained.workspace.selection_name == "".join(left)


def test_deleting_a_corpus_names_what_depends_on_it(trained):
    step_to(trained, 258)
    trained.menu("Delete", "Corpus")
    assert "A run still needs “prose”" in trained.read_message()
    trained.press("Stop")
    trained.settle()

    trained.menu("Rename or Annotate…", "Corpus")
    dialog = trained.dialog(DetailsDialog)
    assert "Used by: “prose, byte-bpe” and “prose, byte-bpe (2)”" in dialog.facts.toPlainText()
    dialog.reject()
    trained.menu("Delete", "Corpus")
    trained.settle()

    assert trained.window.remark.text().startswith("Moved “prose” to the trash")
    assert (cells(trained.window.panels["corpora"].table), len(trained.experiments)) == ([], 2)
    trained.workspace.empty_trash()
    trained.settle()
    assert execute(trained.workspace.project.path, "SELECT * FROM blocks") == []
    trained.menu("Rerun")
    assert "no longer has" in trained.read_message()


def test_a_damaged_experiment_can_be_deleted(trained, launch):
    execute(trained.workspace.project.path, "UPDATE experiments SET arrays = zeroblob(9)")
    trained.window.close()
    user = launch()

    assert "damaged" in user.read_message()
    user.menu("Delete", "Experiment")
    user.settle()

    assert user.experiments == []


def test_rerun_and_copy_as_a_command_line(trained):
    trained.menu("Copy as Command Line")
    trained.menu("Rerun")
    trained.settle()

    assert shlex.split(QApplication.clipboard().text()) == [
        *("workbench", "train", "--project", str(trained.workspace.project.path)),
        *[
            "--corpus",
            "prose",
            "--algorithm",
            "byte-bpe",
            "--vocab-size",
            "400",
            "--held-out",
            "0.05",
        ],
    ]
    assert trained.experiments[1] == ["prose, byte-bpe, rerun", "400"]
    assert "The vocabulary is the same." in trained.window.remark.text()


def test_a_sweep_makes_an_experiment_of_each_algorithm_and_size(user):
    user.press("Sweep…")
    dialog = user.dialog(SweepDialog)
    user.press("Unigram", dialog)
    user.type(dialog.sizes, "100")
    user.press("Queue", dialog)
    assert "below the minimum" in dialog.problem.text()
    user.type(dialog.sizes, "340")
    assert dialog.summary.text() == "2 experiments from 2 runs"
    user.type(dialog.sizes, "340, 320")
    assert dialog.summary.text() == "4 experiments from 3 runs"
    user.press("Queue", dialog)
    user.settle()

    assert user.experiments == [
        [f"prose, {algorithm} at {size}", str(size)]
        for algorithm in ("byte-bpe", "unigram")
        for size in (320, 340)
    ]
    expected = train(PROSE, vocab_size=320, held_out=0.05)
    assert user.workspace.project.load("prose, byte-bpe at 320").merges == expected.merges


def test_a_sweep_can_hold_the_pre_tokenizer_equal(user):
    user.press("Sweep…")
    dialog = user.dialog(SweepDialog)
    for box in dialog.algorithms.values():
        box.setChecked(True)
    user.type(dialog.sizes, "330")
    dialog.split.setCurrentText("GPT-2")
    user.press("Queue", dialog)
    user.settle()

    loaded = [user.workspace.project.load(name) for name, _ in user.experiments]
    assert [it.engine.text_settings()["split"] for it in loaded] == ["gpt2"] * 7


def test_a_sweep_gives_wordpiece_the_score_that_it_shows(user):
    user.press("Sweep…")
    dialog = user.dialog(SweepDialog)
    assert not dialog.score.isEnabled()
    user.press("WordPiece", dialog)
    assert (dialog.score.isEnabled(), dialog.score.currentText()) == (True, "Likelihood")
    user.press("Queue", dialog)
    user.settle()

    found = user.workspace.project.load("prose, wordpiece")
    assert found.record.settings["score"] == "likelihood"


@pytest.mark.parametrize(
    ("text", "sizes"),
    [
        ("8,000, 50,257;100,000", [8000, 50_257, 100_000]),
        ("500,1000,2000,300", [500, 1000, 2000, 300]),
        ("300,400 8k 16 k", [300, 400, 8000, 16_000]),
    ],
)
def test_sizes_as_people_list_them(text, sizes):
    assert parse_sizes(text) == sizes


def test_a_queued_run_waits_for_the_corpus_that_is_being_imported(user, tmp_path):
    (tmp_path / "newer.txt").write_text("newer words\n" * 50)

    user.window.panels["corpora"].adder.start(Request((tmp_path / "newer.txt",)))
    user.window.state.commands["train/Add to Queue"].trigger()

    user.wait(lambda: user.workspace.experiments)
    assert user.experiments[0][0] == "newer, byte-bpe"
