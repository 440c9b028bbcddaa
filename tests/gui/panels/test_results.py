import csv
import shlex
import shutil

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLineEdit, QListWidget

import workbench
from tests.gui.driver import LEFT, cells
from tests.support import PROSE, TRANSLATIONS, train, write_parallel
from workbench.analysis.comparison import results
from workbench.gui.panels.adapting.dialogs import ExtendDialog
from workbench.gui.panels.results.remedies import ParityDialog
from workbench.gui.widgets.dialogs import DetailsDialog, FormDialog

BPE, CONTROL = "prose, byte-bpe", Qt.KeyboardModifier.ControlModifier


def open_results(user, page="Figure"):
    user.menu("Results", "View")
    panel = user.window.panels["results"]
    panel.pages.setCurrentWidget(panel.by_tab[page])
    user.settle()
    return panel


def shown(user):
    """Each row's name with its cells by their headings. A group's title has no cells."""
    grid = user.window.panels["results"].grid
    titles = [
        grid.cells.headerData(at, Qt.Orientation.Horizontal)
        for at in range(len(grid.cells.subjects))
    ]
    rows = zip(grid.cells.rows, cells(grid), strict=True)
    return {
        it.name: dict(zip(titles, own, strict=True)) for it, own in rows if not isinstance(it, str)
    }


def click_cell(user, name, column=0, held=Qt.KeyboardModifier.NoModifier):
    grid = user.window.panels["results"].grid
    at = [getattr(it, "name", None) for it in grid.cells.rows].index(name)
    grid.scrollTo(index := grid.cells.index(at, column))
    user.qtbot.mouseClick(grid.viewport(), LEFT, held, grid.visualRect(index).center())
    user.settle()


def answer(user, item, text):
    user.menu(item, "Results")
    dialog = user.dialog(FormDialog)
    dialog.findChild(QLineEdit).setText(text)
    user.press("OK", dialog)
    user.settle()


def open_a_copy(user, folder):
    shutil.copy(user.workspace.project.path, folder / "copy.tokproj")
    user.workspace.open_project(folder / "copy.tokproj")
    user.settle()


@pytest.fixture
def wordpiece():
    return train(PROSE[:3], algorithm="wordpiece", score="frequency", vocab_size=60)


@pytest.fixture
def two(trained, wordpiece):
    """A WordPiece that loses text stands beside the trained BPE."""
    trained.workspace.project.store("narrow", wordpiece)
    trained.workspace.refresh()
    open_results(trained)
    return trained


@pytest.fixture
def folder(tmp_path):
    return write_parallel(tmp_path / "tiny", TRANSLATIONS)


@pytest.fixture
def languages(trained, folder):
    """The premiums are on show, and Hindi's cell is chosen."""
    trained.menu("Add Parallel Folder…")
    trained.pick_file(folder)
    open_results(trained).metric_box.setCurrentText("Premium")
    click_cell(trained, BPE, 2)
    return trained


def test_the_figures_are_on_held_out_text_and_one_that_loses_text_says_so(two):
    panel, tokenizer = two.window.panels["results"], two.workspace.tokenizer

    assert shown(two)[BPE]["prose"].startswith(f"{tokenizer.bytes_per_token:.3f}")
    assert shown(two)["narrow"] == {"prose": "loses text"}
    assert "held-out 7.3% of prose" in panel.note.text()
    assert [it.name for it in panel.shown.best(panel.shown.texts[0], "bytes_per_token")] == [BPE]
    assert [line.name for line in panel.comparison().figure().lines] == ["Byte-level BPE"]


def test_other_sizes_become_rows_and_leave_without_deleting_anything(two):
    click_cell(two, BPE)
    answer(two, "Add Sizes…", "100, 300")

    small = two.workspace.tokenizer.at_size(300)
    assert list(shown(two)) == [f"{BPE}@300", BPE, "narrow"]
    assert shown(two)[f"{BPE}@300"]["prose"].startswith(f"{small.bytes_per_token:.3f}")
    click_cell(two, f"{BPE}@300")
    assert two.size == 300
    two.menu("Delete Rows")
    two.settle()
    assert list(shown(two)) == [BPE, "narrow"]


def test_rows_are_sorted_filtered_and_grouped(two):
    panel = two.window.panels["results"]
    two.menu("Nothing", "Results")

    two.menu("Size", "Results")
    assert list(shown(two)) == ["narrow", BPE]
    for _ in range(2):
        two.menu("This Column")
        assert list(shown(two)) == [BPE, "narrow"], "What loses text is last either way."
    two.type(panel.filter, "WORDP 60")
    assert list(shown(two)) == ["narrow"]
    panel.filter.clear()
    two.menu("Algorithm", "Results")
    two.qtbot.keyClick(panel.grid, Qt.Key.Key_Return)
    assert panel.grid.cells.rows[:2] == ["Byte-level BPE", "WordPiece"]


def test_another_project_shows_all_its_rows_in_their_own_order(two, tmp_path):
    panel = two.window.panels["results"]
    two.menu("Size", "Results")
    two.menu("Algorithm", "Results")
    panel.grid.folded.add("Byte-level BPE")
    two.type(panel.filter, "narrow")

    open_a_copy(two, tmp_path)

    assert list(shown(two)) == [BPE, "narrow"]


def test_another_project_has_its_own_reference_language(languages, tmp_path):
    languages.menu("Use as the Reference Language")
    languages.settle()
    assert shown(languages)[BPE]["Hindi"] == "1.00×"

    open_a_copy(languages, tmp_path)

    assert languages.window.panels["results"].shown.reference.language == "eng_Latn"


def test_many_rows_are_tagged_and_deleted_as_one_change_each(two):
    grid = two.window.panels["results"].grid
    two.activate()
    grid.setFocus()
    two.qtbot.keyClick(grid, Qt.Key.Key_A, CONTROL)

    answer(two, "Tag…", "paper, second try")
    assert [it.tags for it in two.workspace.project.experiments()] == [["paper", "second try"]] * 2
    two.activate()
    two.qtbot.keyClick(grid, Qt.Key.Key_Delete)
    two.settle()
    assert shown(two) == {}
    for tags in (["paper", "second try"], []):
        two.shortcut(Qt.Key.Key_Z, CONTROL)
        two.settle()
        assert [it.tags for it in two.workspace.project.experiments()] == [tags] * 2
    assert list(shown(two)) == [BPE, "narrow"]


def test_each_segments_a_ready_text_and_ones_own(two, wordpiece):
    page = open_results(two, "Texts").by_tab["Texts"]
    click_cell(two, BPE)
    click_cell(two, "narrow", held=CONTROL)
    assert page.passages[0].editor.text() in "".join(PROSE)

    page.ready.activated.emit(page.ready.setCurrentText("Emoji") or 0)
    two.settle()
    assert all("🙂" in passage.editor.text() for passage in page.passages)
    two.type(page.editor, "the cat")
    two.settle()

    counts = [len(it.encode("the cat")) for it in (two.workspace.tokenizer, wordpiece)]
    assert [int(it.totals.text().split()[0]) for it in page.passages] == counts
    assert page.ready.currentIndex() == -1


def test_two_rows_open_their_settings_tokens_and_words(two):
    pages = two.window.panels["results"].by_tab
    click_cell(two, BPE)
    click_cell(two, "narrow", held=CONTROL)

    assert ["Algorithm", "byte-bpe", "wordpiece"] in cells(pages["Settings"].table)
    assert "Lowercase" not in [row[0] for row in cells(pages["Settings"].table)]
    open_results(two, "Tokens")
    only_ours, shared, only_theirs = zip(*cells(pages["Tokens"].table), strict=True)
    assert ("·the" in shared, only_theirs[0], "⟨E0⟩" in only_ours) == (True, "[UNK]", True)
    open_results(two, "Words")
    word, count, *_ = cells(pages["Words"].table)[0]
    assert "".join(PROSE).count(word) >= int(count) > 0


def test_without_a_corpus_it_says_what_to_do(two):
    two.menu("Delete", "Corpus")
    two.settle()

    assert shown(two) == {BPE: {}, "narrow": {}}
    assert "Add a corpus" in two.window.panels["results"].grid.empty_text


def test_measuring_can_be_stopped_and_is_never_repeated(two, launch, monkeypatch):
    measurement, before = two.window.panels["results"].source.measurement, shown(two)
    measurement.job.reset()

    measurement.status.stop_button.click()
    assert measurement.problem.text() == "Measuring was stopped."
    two.press("Measure again")
    two.settle()
    two.window.close()
    monkeypatch.setattr(results, "measure", None)

    assert shown(launch()) == before


def test_the_first_launch_needs_only_training_to_show_the_languages(launch):
    user = launch(None)
    panel = open_results(user)
    assert "Train a tokenizer" in panel.grid.empty_text

    user.menu("Train", "Train")
    user.settle()
    panel.metric_box.setCurrentText("Premium")

    (row,) = shown(user).values()
    assert "Model-translated" in panel.note.text()
    assert (len(row), float(row["Burmese"].partition("×")[0]) > 5) == (21, True)


def test_premiums_follow_the_reference_and_the_columns(languages, folder):
    click_cell(languages, BPE, 1)
    languages.menu("Use as the Reference Language")
    languages.menu("Choose Columns…")
    dialog = languages.dialog(FormDialog)
    dialog.findChild(QListWidget).item(0).setCheckState(Qt.CheckState.Unchecked)
    languages.press("Show", dialog)
    languages.settle()

    hindi = workbench.tax(languages.workspace.sized, folder, reference="de").languages["hin_Deva"]
    mean = (1 + hindi.premium) / 2
    expected = {"German": "1.00×", "Hindi": f"{hindi.premium:.2f}×", "All": f"{mean:.2f}×"}
    assert shown(languages) == {BPE: expected}


def test_a_cell_explains_its_language(languages):
    detail = languages.window.panels["results"].detail

    assert "lacks its characters" in detail.cause.text()
    shares = [float(share.rstrip("%")) for _, share in cells(detail.breakdown)]
    assert sum(shares) == pytest.approx(100, abs=0.2)


def test_extending_from_a_cell_shows_before_and_after(languages):
    base, detail = languages.workspace.tokenizer, languages.window.panels["results"].detail

    languages.press("Extend…")
    dialog = languages.dialog(ExtendDialog)
    suggested = dialog.corpus.box.currentText(), dialog.check_on.box.currentText()
    dialog.add.setValue(12)
    languages.press("Extend", dialog)
    languages.settle()

    assert suggested == ("tiny/hin_Deva", "tiny/eng_Latn")
    before, after = (it["Hindi"] for it in shown(languages).values())
    assert float(after.strip("‡ ×")) < float(before.strip("×")) / 2
    assert "changes 0 of 3 lines" in languages.window.panels["size_bar"].caveat.text()
    for column, is_seen in ((2, True), (0, False)):
        click_cell(languages, languages.workspace.selection_name, column)
        assert ("Trained on this text" in detail.caveat.text()) == is_seen
    history = cells(languages.window.panels["history"].table)
    assert [row[0] for row in history][::11] == ["145", "156"]
    languages.slide_to(400)
    assert languages.workspace.sized.merges == base.merges


def test_a_premium_that_a_dearer_reference_lowers_comes_with_a_warning(languages, folder):
    detail, whole = languages.window.panels["results"].detail, languages.workspace.tokenizer
    assert not detail.caveat.isVisible()

    answer(languages, "Add Sizes…", "256")
    click_cell(languages, f"{BPE}@256", 2)

    cheap, dear = (
        workbench.tax(it, folder).languages["eng_Latn"].tokens for it in (whole, whole.at_size(256))
    )
    assert f"{dear / cheap - 1:.0%} more tokens than under “{BPE}”" in detail.caveat.text()


def test_what_is_saved_is_what_its_command_gives(languages, two, run, tmp_path):
    for name, item in {
        "a.csv": "Table",
        "a.tex": "Table",
        "a.svg": "Figure",
        "a.pdf": "Figure",
    }.items():
        two.menu(f"Save the {item}…")
        two.pick_file(tmp_path / name)
    two.press("Report…")
    two.pick_file(tmp_path / "a.html")
    two.press("Copy")
    two.settle()

    command = two.window.panels["results"].comparison().command
    assert run("compare -o b.csv -o b.tex -o b.svg", *shlex.split(command)[2:])[0] in (0, None)
    for suffix in ("csv", "tex", "svg"):
        assert (tmp_path / f"a.{suffix}").read_bytes() == (tmp_path / f"b.{suffix}").read_bytes()
    assert (tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")
    assert "workbench train --project test.tokproj" in (tmp_path / "a.html").read_text("utf-8")
    copied = list(csv.reader(QApplication.clipboard().text().splitlines(), delimiter="\t"))
    assert [row[0] for row in copied] == ["Tokenizer", BPE, "narrow"]


def test_morphemes_are_scored_for_every_row(two, tmp_path):
    (gold := tmp_path / "gold.tsv").write_text("lowest\tlow @@est\nthen\tthe @@n\n")

    two.menu("Score Morphemes…")
    two.pick_file(gold)

    (expected,) = workbench.compare(two.workspace.tokenizer, morphemes=gold).morphemes
    rows = cells(two.window.panels["results"].by_tab["Morphemes"].table)
    assert (len(rows), rows[0][:2], rows[0][4]) == (2, [BPE, "2"], f"{expected.f1:.3f}")


def test_a_parity_run_is_live_and_its_history_names_the_languages(languages, folder):
    languages.choose("pace", "100 a second")
    languages.press("Parity…")
    dialog = languages.dialog(ParityDialog)
    dialog.vocab_size.setValue(280)

    languages.press("Train", dialog)
    languages.wait(lambda: 256 < languages.size < 280)
    languages.settle()

    assert (
        languages.workspace.tokenizer.merges
        == workbench.train(
            texts=dict(sorted(TRANSLATIONS.items())), parity=folder, vocab_size=280
        ).merges
    )
    assert cells(languages.window.panels["history"].table)[0][2] == "Hindi"
    assert float([*shown(languages).values()][1]["Hindi"].strip("‡ ×")) < 1.2
    languages.menu("Rerun")
    languages.settle()
    assert "The vocabulary is the same" in languages.window.remark.text()


def test_corpora_of_ones_own_are_each_given_a_language(languages):
    workspace = languages.workspace
    workspace.select_corpora([workspace.corpora[0], workspace.corpora[-1]])
    languages.press("Parity…")
    dialog = languages.dialog(ParityDialog)
    dialog.vocab_size.setValue(290)

    languages.press("Train", dialog)
    assert dialog.problem.text() == "Choose the language of “prose”."
    dialog.languages[0].setCurrentText("English")
    languages.press("Train", dialog)
    languages.settle()

    assert {row[2] for row in cells(languages.window.panels["history"].table)} == {
        "English",
        "Hindi",
    }


def test_a_set_is_one_row_that_unfolds_and_is_renamed_whole(languages):
    table = languages.window.panels["corpora"].table

    languages.click_row(table, 1)
    assert len(languages.workspace.selected_corpora) == 3
    languages.menu("Rename or Annotate…", "Corpus")
    languages.dialog(DetailsDialog).name.setText("small")
    languages.press("Save", languages.dialog(DetailsDialog))
    languages.settle()
    languages.menu("Fold or Unfold")

    assert [row[0] for row in cells(table)] == ["prose", "▾ small (3)", *sorted(TRANSLATIONS)]
    assert languages.window.panels["results"].source.test_on.currentText() == "small (3)"


def test_a_folder_that_is_not_aligned_is_reported(user, folder):
    (folder / "fra.txt").write_text("Une ligne.\n")

    user.menu("Add Parallel Folder…")
    user.pick_file(folder)

    assert "fra.txt has 1" in user.read_message()


def test_an_extension_remembers_its_bases_text_and_reports_on_a_kept_size(languages):
    panel = languages.window.panels["results"]
    languages.press("Extend…")
    languages.dialog(ExtendDialog).add.setValue(12)
    languages.press("Extend", languages.dialog(ExtendDialog))
    languages.settle()

    languages.slide_to(403)
    languages.menu("Keep This Size")
    panel.source.test_on.setCurrentText("prose")
    languages.settle()

    assert "by 3 tokens" in languages.window.panels["size_bar"].caveat.text()
    assert [it.size for it in panel.shown.entries] == [400, 412, 403]
    assert "held-out 7.3% of prose" in panel.note.text()
    assert not any("‡" in it["prose"] for it in shown(languages).values())
