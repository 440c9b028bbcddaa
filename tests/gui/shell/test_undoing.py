"""Every change to a project can be undone and redone, and what is deleted waits in the trash."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

import workbench
from tests.gui.driver import cells
from tests.gui.panels.test_formats import import_tokenizer
from tests.gui.panels.test_training import step_to
from tests.support import TRANSLATIONS, write_parallel
from workbench.gui.shell.editing import TrashDialog
from workbench.gui.widgets.dialogs import FormDialog

CONTROL = Qt.KeyboardModifier.ControlModifier


def edit_menu(user):
    undo, redo = (user.window.state.commands[f"undo/{it}"] for it in ("Undo", "Redo"))
    return [it.text() if it.isEnabled() else None for it in (undo, redo)]


def step(user, *verbs):
    for verb in verbs:
        user.window.state.commands[f"undo/{verb}"].trigger()
    user.settle()


def submit(user, item, menu=None, **texts):
    user.menu(item, menu)
    dialog = user.dialog(FormDialog)
    for name, text in texts.items():
        user.type(getattr(dialog, name), text)
    dialog.submit_button.click()
    user.settle()


def delete(user, menu):
    user.menu("Delete", menu)
    user.settle()


def add_file(user, folder):
    (folder / "more.txt").write_text("more words")
    user.add(folder / "more.txt")


def add_set(user, folder):
    user.menu("Add Parallel Folder…")
    user.pick_file(write_parallel(folder / "set", TRANSLATIONS))


def select_set(user, folder):
    add_set(user, folder)
    user.click_row(user.window.panels["corpora"].table, 1)


def import_own(user, folder):
    workbench.export(user.workspace.sized, folder / "mine")
    import_tokenizer(user, folder / "mine")


def restore_newest(user, _):
    user.menu("Trash…")
    dialog = user.dialog(TrashDialog)
    user.click_row(dialog.table, 0)
    user.press("Restore", dialog)
    user.settle()
    assert cells(dialog.table) == []
    user.press("Close", dialog)


def empty_trash(user, answer="Empty Trash"):
    user.menu("Trash…")
    dialog = user.dialog(TrashDialog)
    user.press("Empty Trash…", dialog)
    assert "cannot be undone" in user.read_message(answer)
    user.settle()
    left = cells(dialog.table)
    user.press("Close", dialog)
    return left


def choosing(*item):
    return lambda user, _: user.menu(*item)


def filling(*item, **texts):
    return lambda user, _: submit(user, *item, **texts)


DESCRIBE = "Rename or Annotate…"
CHANGES = {
    "Add “more”": (add_file,),
    "Add “set”": (add_set,),
    "Add “Python docs” and 2 more": (choosing("Add Sample Corpora"),),
    "Add “prose, 4.0 kB sample”": (filling("Draw a Sample…", bytes="4k"),),
    "Train “prose, byte-bpe (2)”": (choosing("Train", "Train"),),
    "Train “prose, byte-bpe at 300” and 1 more": (filling("Sweep…", sizes="300 320"),),
    "Add “prose, byte-bpe at 300”": (lambda it, _: it.slide_to(300), choosing("Keep This Size")),
    "Train “prose, byte-bpe, rerun”": (choosing("Rerun"),),
    "Train “prose, byte-bpe + prose”": (filling("Extend…"),),
    "Import “mine”": (import_own,),
    "Duplicate “prose copy”": (choosing("Duplicate", "Corpus"),),
    "Duplicate “prose, byte-bpe copy”": (choosing("Duplicate", "Experiment"),),
    "Rename “prose”": (filling(DESCRIBE, "Corpus", name="new", note="and a note"),),
    "Rename “set”": (select_set, filling(DESCRIBE, "Corpus", name="new")),
    "Rename “prose, byte-bpe”": (filling(DESCRIBE, "Experiment", name="new"),),
    "Annotate “prose, byte-bpe”": (filling(DESCRIBE, "Experiment", note="good"),),
    "Delete “prose”": (choosing("Delete", "Corpus"),),
    "Delete “set”": (select_set, choosing("Delete", "Corpus")),
    "Delete “prose, byte-bpe”": (choosing("Delete", "Experiment"),),
    "Restore “set”": (select_set, choosing("Delete", "Corpus"), restore_newest),
}


@pytest.mark.parametrize("name", CHANGES)
def test_each_kind_of_change_is_named_undone_and_redone(name, trained, tmp_path):
    for act in CHANGES[name]:
        before = trained.listing()
        act(trained, tmp_path)
        trained.settle()
    after = trained.listing()
    assert (after != before, edit_menu(trained)) == (True, [f"&Undo {name}", None])

    step(trained, "Undo")
    assert (trained.listing(), edit_menu(trained)[1]) == (before, f"&Redo {name}")
    step(trained, "Redo")
    assert trained.listing() == after
    assert trained.workspace.selection in (trained.workspace.experiments or [None])


def test_steps_that_are_asked_for_at_once_follow_the_writes_in_order(user, tmp_path):
    add_file(user, tmp_path)
    user.settle()
    user.click_row(user.window.panels["corpora"].table, 0)
    user.press("Train")
    user.settle()
    before = user.listing()
    for _ in range(2):
        user.menu("Delete", "Experiment")
    step(user, "Undo", "Undo", "Undo", "Undo", "Redo", "Undo", "Redo", "Redo")

    assert user.listing() == before
    assert (user.size, edit_menu(user)[1]) == (400, "&Redo Delete “prose, byte-bpe”")


def test_adding_text_that_the_project_has_is_no_change(trained, prose_file):
    trained.add(prose_file)
    trained.settle()
    step(trained, "Undo")

    assert [name for _, _, name, *_ in trained.listing()] == ["prose"]


def test_an_ampersand_stays_in_the_menu(trained):
    submit(trained, DESCRIBE, "Experiment", name="R&D")
    delete(trained, "Experiment")

    assert edit_menu(trained)[0] == "&Undo Delete “R&&D”"


@pytest.mark.parametrize("where", ["editor", "size"])
def test_the_key_undoes_typing_first_and_then_the_project(where, trained, qtbot):
    editor = trained.window.panels["segmentation"].editor
    size = trained.window.panels["training"].form.inputs["held_out"].widget
    field, text = (editor, editor.text) if where == "editor" else (size, size.currentText)
    trained.activate()
    field.setFocus()
    typed = text()
    qtbot.keyClicks(field, "77")

    for experiments in (1, 0):
        qtbot.keyClick(QApplication.focusWidget(), Qt.Key.Key_Z, CONTROL)
        trained.settle()
        assert (text(), len(trained.experiments)) == (typed, experiments)


def test_an_undo_in_a_read_only_file_can_be_tried_again(trained):
    def set_write_version(version):
        # SQLite only reads a file with a later version, and that also holds for the superuser.
        with trained.workspace.project.path.open("r+b") as file:
            file.seek(18)
            file.write(bytes([version]))

    before, menu = trained.listing(), edit_menu(trained)
    set_write_version(3)
    step(trained, "Undo", "Undo")
    assert "read-only" in trained.read_message()
    assert (trained.listing(), edit_menu(trained)) == (before, menu)

    set_write_version(1)
    step(trained, "Undo")
    assert trained.experiments == []


@pytest.mark.parametrize(
    ("ours", "theirs", "cause"),
    [
        (filling(DESCRIBE, "Corpus", name="a"), lambda it: it.rename("a", "b"), "changed it"),
        (choosing("Duplicate", "Corpus"), lambda it: it.delete("prose copy"), "deleted it"),
        (choosing("Delete", "Corpus"), lambda it: it.restore("prose"), "restored it"),
        (choosing("Delete", "Corpus"), lambda it: it.empty_trash(), "trash has been emptied"),
    ],
)
def test_a_change_that_another_program_has_overtaken_is_dropped(ours, theirs, cause, trained):
    ours(trained, None)
    trained.settle()
    theirs(other := workbench.Project.open(trained.workspace.project.path))
    names = [it.name for it in other.corpora()]

    step(trained, "Undo")

    assert cause in trained.read_message()
    assert edit_menu(trained) == ["&Undo Train “prose, byte-bpe”", None]
    assert [it.name for it in other.corpora()] == names


def test_undo_spares_a_corpus_that_a_run_needs(launch, prose_file):
    (user := launch()).add(prose_file)
    user.settle()
    step_to(user, 258)
    step(user, "Undo")

    assert "A run still needs “prose”" in user.read_message()
    assert edit_menu(user) == ["&Undo Add “prose”", None]


def test_another_project_starts_with_nothing_to_undo(trained, tmp_path):
    trained.menu("New Project…")
    trained.pick_file(tmp_path / "second")

    assert edit_menu(trained) == [None, None]


def test_emptying_the_trash_asks_and_drops_only_what_it_makes_impossible(trained):
    before = trained.listing()
    submit(trained, "Sweep…", sizes="300 320")
    submit(trained, DESCRIBE, "Experiment", name="doomed name")
    delete(trained, "Experiment")

    assert empty_trash(trained, "Cancel") == [["doomed name", "experiment"]]
    assert empty_trash(trained) == []

    assert b"doomed name" not in trained.workspace.project.path.read_bytes()
    assert edit_menu(trained) == ["&Undo Train “prose, byte-bpe at 300”", None]
    step(trained, "Undo")
    assert trained.listing() == before
    empty_trash(trained)
    assert edit_menu(trained) == ["&Undo Train “prose, byte-bpe”", None]


def test_a_copy_leaves_the_trash_out(trained, tmp_path):
    delete(trained, "Experiment")
    trained.menu("Save a Copy…")
    trained.pick_file(tmp_path / "copy")

    assert workbench.Project.open(tmp_path / "copy.tokproj").trash() == []
    assert [it.name for it in trained.workspace.trash] == ["prose, byte-bpe"]
