import json
from collections import Counter

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication

from tests.gui.driver import cells
from tests.support import PROSE, invented_prose, train
from tests.text.test_word_boundaries import words_in
from workbench.gui.panels.corpora.import_dialog import ImportDialog
from workbench.gui.panels.corpora.mix_dialog import MixDialog
from workbench.gui.panels.corpora.panel import SampleDialog

OTHER = invented_prose(120, seed=1)


def previewed(user, dialog):
    delays = [timer for timer in dialog.findChildren(QTimer) if timer.isSingleShot()]
    user.wait(lambda: not any(timer.isActive() for timer in delays))
    user.settle()
    return [text for _, text, _ in cells(dialog.preview.documents)]


def tick(dialog, name):
    (item,) = dialog.column.findItems(name, Qt.MatchFlag.MatchExactly)
    item.setCheckState(Qt.CheckState.Checked)


def add_lines(user, path):
    user.drop(path)
    user.dialog(ImportDialog).inputs["document"].widget.setCurrentText("A line")
    user.import_now()
    user.settle()


def names(user):
    return [name for name, _ in cells(user.window.panels["corpora"].table)]


def open_page(user, title):
    user.menu("Corpus")
    pages = user.window.panels["corpus_view"].pages
    pages.setCurrentIndex([pages.tabText(at) for at in range(pages.count())].index(title))
    user.settle()
    return pages.currentWidget()


def test_the_import_dialog_leads_from_each_refusal_to_the_documents(user, tmp_path):
    path = tmp_path / "a&amp;b.csv"
    path.write_bytes(b'ask,answer\r\nWhy?,"caf\xe9\r\nnoir"\r\nx,y,z\r\nHow?,so\r\n')
    user.drop(path)
    dialog = user.dialog(ImportDialog)

    assert previewed(user, dialog) == []
    assert "a&amp;b.csv is not utf-8 text: line 2" in dialog.problem.text()
    assert not dialog.submit_button.isEnabled()
    assert dialog.focusWidget() is dialog.inputs["encoding"].widget
    dialog.inputs["encoding"].widget.setCurrentText("windows-1252")
    previewed(user, dialog)
    assert "“ask” and “answer”. Tick those to read under Columns" in dialog.problem.text()
    tick(dialog, "answer")
    previewed(user, dialog)
    assert "line 4, has 3 cells" in dialog.problem.text()
    user.press("Skip bad rows", dialog)
    assert previewed(user, dialog) == ["café↵noir", "so"]
    dialog.inputs["document"].widget.setCurrentText("A line")
    assert previewed(user, dialog) == ["café↵", "noir", "so"]
    user.type(dialog.name, "prose")
    user.press("Import", dialog)
    assert "is taken" in dialog.problem.text()
    user.type(dialog.name, "answers")
    user.import_now()
    user.settle()

    assert names(user) == ["prose", "answers"]
    assert "Added “answers”: 3 documents" in user.window.remark.text()
    assert "Skipped 1 bad row" in user.window.remark.text()


def test_a_fault_beyond_the_preview_reopens_the_dialog_and_changes_nothing(user, tmp_path):
    rows = [json.dumps({"text": text}) for text in PROSE * 10]
    (tmp_path / "rows.jsonl").write_text("\n".join([*rows, "{broken"]))

    user.add(tmp_path / "rows.jsonl")

    dialog = user.dialog(ImportDialog)
    assert len(previewed(user, dialog)) == 100
    assert "line 4,001" in dialog.problem.text()
    assert len(user.workspace.project.corpora()) == 1
    user.press("Skip bad rows", dialog)
    user.import_now()
    user.settle()
    assert user.workspace.selected_corpora[0].documents == 4000


def test_empty_and_missing_files_cannot_be_imported(user, tmp_path):
    (tmp_path / "empty.txt").touch()
    for name in ("empty.txt", "absent.txt"):
        user.drop(tmp_path / name)
        dialog = user.dialog(ImportDialog)
        previewed(user, dialog)

        assert not dialog.submit_button.isEnabled()
        assert (
            "no text" in dialog.preview.documents.empty_text
            or "Cannot read" in dialog.problem.text()
        )
        user.press("Cancel", dialog)


def test_pasted_text_becomes_a_corpus(user):
    QApplication.clipboard().setText("one\u00a0two\nthree")

    user.menu("Add Pasted Text…")
    assert previewed(user, user.dialog(ImportDialog)) == ["one⟨U+00A0⟩two↵three"]
    user.import_now()
    user.settle()

    assert names(user) == ["prose", "Pasted text"]


def test_weights_are_trained_on_and_come_back_with_the_experiment(user, launch, tmp_path):
    (tmp_path / "other.txt").write_bytes("".join(OTHER).encode())
    user.add(tmp_path / "other.txt")
    user.settle()
    user.window.panels["corpora"].table.selectAll()
    user.press("Mix…")
    dialog = user.dialog(MixDialog)
    dialog.way.setCurrentText("Weights")
    dialog.weights[1].setValue(6)
    user.press("Use", dialog)
    user.press("Train")
    user.settle()
    user.window.close()

    user = launch()

    assert names(user) == ["prose", "6 × other"]
    expected = train(PROSE + 6 * OTHER, vocab_size=400, held_out=0.05)
    assert user.workspace.tokenizer.merges == expected.merges


def test_a_sample_is_drawn_as_a_corpus_of_its_own(user):
    user.menu("Draw a Sample…")
    dialog = user.dialog(SampleDialog)
    user.type(dialog.bytes, "1 MB")
    user.press("Draw", dialog)
    assert "has only 18.4 kB" in dialog.problem.text()
    user.type(dialog.bytes, "4k")
    user.press("Draw", dialog)
    user.settle()

    assert names(user) == ["prose", "prose, 4.0 kB sample"]


def test_the_corpus_view_shows_figures_words_and_characters(user, prose_file):
    add_lines(user, prose_file)
    text = "".join(PROSE)
    words = Counter(words_in(text))

    overview = open_page(user, "Overview")
    assert overview.figures["distinct_words"].text() == f"{len(words):,}"
    assert overview.plots[0].chart.series[0].y[0] == words["the"]
    plots = overview.plots[1:]
    user.wait(lambda: all(plot.canvas for plot in plots))
    assert all(len(plot.canvas.lines[0].getData()[0]) > 3 for plot in plots)

    page = open_page(user, "Words")
    listed = [(word, int(count)) for _, word, count, _ in cells(page.table)]
    assert listed == words.most_common()
    user.type(page.search, "CAT")
    user.settle()
    assert {row[1] for row in cells(page.table)} == {w for w in words if "cat" in w.lower()}

    page = open_page(user, "Characters")
    assert cells(page.table)[0][:3] == ["·", "Space", f"{text.count(' '):,}"]
    assert cells(page.table)[-1][3] == "100.00%"
    assert [row[0] for row in cells(page.scripts)] == ["Latin", "Common", "Devanagari", "Han"]


def test_the_browser_segments_any_document_at_the_size_shown(trained, prose_file):
    add_lines(trained, prose_file)
    page = open_page(trained, "Documents")
    page.document.setValue(399)
    trained.settle()
    trained.press("Next", page)
    trained.settle()
    trained.slide_to(300)

    assert page.editor.text() == PROSE[-1]
    assert page.editor.segmentation.ids.tolist() == trained.workspace.sized.encode(PROSE[-1]).ids
    assert len(page.editor.extraSelections()) == len(page.editor.segmentation.groups) - 1
    assert not trained.button("Next", page).isEnabled()


def test_kept_line_ends_do_not_shift_the_colours(trained, tmp_path):
    (tmp_path / "kept.txt").write_bytes("a\r\nb\rc\ufeff\0d the\r\n".encode())
    trained.drop(tmp_path / "kept.txt")
    dialog = trained.dialog(ImportDialog)
    trained.press("Keep line ends", dialog)
    dialog.inputs["document"].widget.setCurrentText("A whole file or cell")
    trained.import_now()
    trained.settle()

    page = open_page(trained, "Documents")

    assert " the" in [each.cursor.selectedText() for each in page.editor.extraSelections()]


def test_show_in_corpus_from_words_tokens_and_merges(trained, qtbot):
    window, contexts = trained.window, trained.window.panels["corpus_view"].concordance
    ids = Counter(it for text in PROSE for it in trained.workspace.sized.encode(text).ids)

    def occurrences(table, row):
        trained.click_row(table, row)
        table.setFocus()
        trained.menu("Show in Corpus")
        trained.settle()
        assert contexts.isVisible()
        return cells(contexts.table)

    words = open_page(trained, "Words").table
    _, word, count, _ = cells(words)[5]
    assert [row[3] for row in occurrences(words, 5)] == [word] * int(count)

    trained.menu("Vocabulary")
    trained.settle()
    assert len(occurrences(window.panels["vocabulary"].table, 300)) == ids[300]
    trained.menu("Train", "View")
    token = next(at for at, (_, it) in enumerate(trained.tokens) if 0 < ids[int(it)] < 1000)
    assert (
        len(occurrences(window.panels["segmentation"].tokens, token))
        == ids[int(trained.tokens[token][1])]
    )
    then = trained.workspace.tokenizer.at_size(280)
    found = occurrences(window.panels["history"].table, 23)
    assert len(found) == sum(then.encode(text).ids.count(279) for text in PROSE)

    trained.click_row(contexts.table, 3)
    qtbot.keyClick(contexts.table, Qt.Key.Key_Return)
    trained.settle()
    editor = window.panels["corpus_view"].documents.editor
    assert (found[3][0], editor.text()) == ("1", "".join(PROSE))
    assert editor.textCursor().selectedText() == found[3][3].replace("·", " ")
