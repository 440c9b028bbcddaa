from threading import Event

import pytest
from PySide6.QtCore import Qt

import workbench
from tests.support import PROSE, invented_prose, train
from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Progress
from workbench.families.settings import Settings
from workbench.gui.panels.corpora.import_dialog import ImportDialog, Request
from workbench.gui.state import folders
from workbench.gui.widgets.fields import parse_percent, parse_size
from workbench.text import patterns
from workbench.training import run
from workbench.training.memory import LIMIT_VARIABLE
from workbench.training.run import count


def step_to(user, size):
    user.menu("Step")
    user.wait(lambda: user.window.state.runs.current and user.size == 257)
    for _ in range(size - 257):
        user.menu("Step")
    user.wait(lambda: user.size == size)


def test_keep_this_size_and_retrain_on_all_text(trained):
    trained.slide_to(350)
    trained.press("Keep This Size")
    trained.settle()
    trained.press("Retrain on All Text")
    trained.settle()

    _, kept, retrained = (trained.workspace.project.load(name) for name, _ in trained.experiments)
    assert kept.merges == train(PROSE, vocab_size=350, held_out=0.05).merges
    assert retrained.merges == train(PROSE, vocab_size=350).merges != kept.merges
    assert not trained.button("Retrain on All Text").isEnabled()
    form = trained.window.panels["training"].form
    assert form.settings().held_out == 0.05, "Selecting an experiment leaves the form alone."
    trained.press("Use These Settings")
    assert form.settings().held_out == 0


def test_train_waits_for_the_corpus_that_is_being_imported(user, tmp_path):
    (tmp_path / "newer.txt").write_text("newer words\n" * 50)

    user.add(tmp_path / "newer.txt")
    user.window.state.commands["train/Train"].trigger()

    user.wait(lambda: user.workspace.experiments)
    assert user.experiments[0][0] == "newer, byte-bpe"


def test_a_failed_import_cancels_the_run_that_waited_for_it(user, tmp_path):
    user.window.panels["corpora"].adder.start(Request((tmp_path / "absent.txt",)))
    user.window.state.commands["train/Train"].trigger()

    assert "Cannot read" in user.dialog(ImportDialog).problem.text()
    user.settle()
    assert user.experiments == []
    assert user.button("Train").isEnabled()


def test_export_and_a_typed_size_hold_still_while_the_run_moves(user, tmp_path, qtbot):
    step_to(user, 260)
    box = user.window.panels["size_bar"].size_box
    box.setFocus()
    user.type(box, "25")
    user.window.state.commands["run/Step"].trigger()
    user.wait(lambda: user.workspace.sized.vocab_size == 261)
    qtbot.keyClicks(box, "8")
    qtbot.keyClick(box, Qt.Key.Key_Return)
    assert user.workspace.sized.vocab_size == 258

    user.press("Export…")
    dialog = user.window.panels["experiments"].export_dialog
    user.workspace.set_size(261)
    user.press("Export", dialog)
    user.settle()
    assert workbench.load(tmp_path / "prose-byte-bpe-258").vocab_size == 258


def test_the_form_gives_the_settings_of_a_preset_and_notices_changes(user):
    form = user.window.panels["training"].form

    user.choose("preset", "GPT-4 style")
    assert form.settings() == Settings.from_options("gpt4", vocab_size=400, held_out=0.05)

    user.press("More options (2)…")
    user.press("Lowercase")
    user.choose("digits", "One by one")
    assert form.inputs["preset"].widget.currentText() == "Custom"
    assert form.settings() == Settings.from_options(
        "gpt4", vocab_size=400, held_out=0.05, lowercase=True, digits="single"
    )
    assert all(each.widget.toolTip() for each in form.inputs.values())


def test_the_form_shows_any_stored_settings_unchanged(user):
    settings = Settings.from_options(
        pattern=r"\S+",
        special_tokens=[" <a>", "\n\n"],
        normalize="nfc",
        max_token_length=7,
        ties="first-seen",
        held_out=0.07,
    )

    user.window.panels["training"].form.show_settings(settings)

    assert user.window.panels["training"].form.settings() == settings


def test_nothing_is_held_out_of_a_few_documents(user, tmp_path):
    (tmp_path / "few.txt").write_text("one\ntwo\n")
    user.enter("held_out", "20")

    user.add(tmp_path / "few.txt")
    user.settle()
    assert user.window.panels["training"].form.settings().held_out == 0
    user.click_row(user.window.panels["corpora"].table, 0)
    assert user.window.panels["training"].form.settings().held_out == 0.2


@pytest.mark.parametrize(
    ("option", "text", "cause"),
    [
        ("vocab_size", "100", "below the minimum of 256"),
        ("vocab_size", "lots", "not a whole number"),
        ("held_out", "150", "not a percentage from 0 to 100"),
        ("pattern", "(a", "not a valid regular expression"),
        ("pattern", r"(?:.|\S)+\d\d\d\d\d$", "ran away"),
    ],
)
def test_bad_options_get_a_message_and_change_nothing(trained, monkeypatch, option, text, cause):
    monkeypatch.setattr(patterns, "SECONDS_PER_DOCUMENT", 0.05)
    before = trained.workspace.project.path.read_bytes()
    trained.choose("split", "Pattern")
    trained.enter(option, text)

    trained.press("Train")

    assert cause in trained.read_message()
    trained.settle()
    assert trained.workspace.project.path.read_bytes() == before
    assert (trained.experiments, trained.size) == ([["prose, byte-bpe", "400"]], 400)
    assert trained.button("Train").isEnabled()


def test_training_without_a_corpus_says_what_to_do(launch):
    user = launch()

    user.shortcut(Qt.Key.Key_F5)

    assert "Add Files" in user.read_message()


@pytest.mark.parametrize(("typed", "size"), [("3500", 400), ("12,000", 400), ("7", 256)])
def test_a_size_out_of_range_becomes_the_nearest(trained, typed, size):
    trained.slide_to(300)

    trained.slide_to(typed)

    assert trained.size == trained.workspace.sized.vocab_size == size


def test_an_export_is_not_offered_in_the_hidden_data_folder(trained, tmp_path, monkeypatch):
    monkeypatch.setattr(folders, "data_folder", lambda: trained.workspace.project.path.parent)
    monkeypatch.setattr(folders, "user_documents_path", lambda: tmp_path / "Documents")

    trained.press("Export…")

    offered = trained.window.panels["experiments"].export_dialog.path.text()
    assert offered == str(tmp_path / "Documents" / "prose-byte-bpe-400")


def test_numbers_as_people_type_them():
    sizes = ["32000", " 32,000", "32.000", "32 000", "32'000", "32k", "32 K"]

    assert {parse_size(text) for text in sizes} == {32_000}
    assert {parse_percent(text) for text in ["2.5", "2,5 %", "2.5%"]} == {0.025}
    with pytest.raises(WorkbenchError):
        parse_size("32.5")


def test_a_second_run_on_the_same_text_and_split_reads_nothing(trained, monkeypatch):
    expected = workbench.train(texts=PROSE, vocab_size=350, held_out=0.05)
    reads = []
    monkeypatch.setattr(run, "count", lambda *given: reads.append(given) or count(*given))

    def train_again():
        trained.press("Train")
        trained.settle()
        return len(reads)

    trained.enter("vocab_size", "350")
    assert train_again() == 0
    assert trained.workspace.tokenizer.merges == expected.merges
    trained.choose("split", "GPT-2")
    assert train_again() == 1


def test_a_run_that_would_not_fit_offers_a_sample(user, monkeypatch, tmp_path):
    path = tmp_path / "wordy.txt"
    path.write_text("".join(invented_prose(60_000, stems=200_000)), encoding="utf-8")
    user.add(path)
    user.settle()
    monkeypatch.setenv(LIMIT_VARIABLE, "8MB")

    user.press("Train")
    assert "8.0 MB are free" in user.read_message("Train on a Sample")
    user.settle()

    ((name, size),) = user.experiments
    assert ("sample" in name, size) == (True, "400")


def test_empty_views_ask_for_no_run_while_one_is_starting(user, monkeypatch):
    def waiting(job, algorithm=None):
        while not is_ready.wait(0.005):
            yield Progress("Waiting for the engine")

    def invitations():
        return user.window.panels["segmentation"].hint.text(), user.window.panels[
            "history"
        ].table.empty_text

    before, is_ready = invitations(), Event()
    monkeypatch.setattr(user.workspace.kernels, "then", waiting)

    user.press("Train")
    assert invitations() == ("The run is starting…",) * 2
    user.menu("Stop", "Train")
    user.settle()
    assert invitations() == before
