import math
import re

import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QApplication

import workbench
from tests.gui.driver import LEFT, cells
from tests.support import PROSE
from workbench.gui.widgets.theme import THEMES


def coloured(user):
    selections = user.window.panels["segmentation"].editor.extraSelections()
    return [
        (each.cursor.selectedText(), each.format.underlineStyle().value > 0) for each in selections
    ]


def show_text(user, text):
    user.window.panels["segmentation"].editor.setPlainText(text)
    user.settle()


def test_the_vocabulary_is_searched_by_regex_and_by_script(trained):
    view, tokenizer = trained.window.panels["vocabulary"], trained.workspace.tokenizer
    texts = [tokenizer.decode([at]) for at in range(400)]
    trained.menu("Vocabulary")
    trained.press("Regex")

    def listed(pattern):
        view.search.setText(pattern)
        trained.settle()
        return [int(row[0]) for row in cells(view.table)]

    assert listed("^ t.e$") == [at for at, it in enumerate(texts) if re.search("^ t.e$", it)] != []
    assert (listed("("), "pattern" in view.table.empty_text) == ([], True)
    listed("")
    trained.click_row(view.scripts, 2)
    latin = [at for at, it in enumerate(texts) if re.search("[A-Za-zé]", it)]
    assert (listed(""), cells(view.scripts)[2][:2]) == (latin, ["Latin", str(len(latin))])


def test_colours_follow_tokens_past_emoji_and_never_cut_a_cluster(trained):
    show_text(trained, "😀 the\u00a0कि of")

    assert coloured(trained) == [
        ("😀", True),
        (" the", False),
        ("\u00a0", True),
        ("कि", True),
        (" of", False),
    ]
    assert [token for token, _ in trained.tokens[:5]] == ["⟨F0⟩", "⟨9F⟩", "⟨98⟩", "⟨80⟩", "·the"]
    assert trained.window.panels["segmentation"].figures["round trip"].text() == "Exact"


def test_only_the_visible_part_of_a_long_text_is_coloured(trained):
    editor = trained.window.panels["segmentation"].editor
    show_text(trained, " the of\n" * 5000 + " and")
    assert trained.window.panels["segmentation"].figures["tokens"].text() == "15,001"
    assert 3 < len(coloured(trained)) < 200

    editor.verticalScrollBar().setValue(editor.verticalScrollBar().maximum())

    trained.wait(lambda: coloured(trained)[-1] == (" and", False))


def test_empty_text_has_no_tokens(trained):
    show_text(trained, "")

    assert (coloured(trained), trained.tokens) == ([], [])
    assert trained.window.panels["segmentation"].figures["bytes per token"].text() == "–"


def test_whitespace_and_the_token_list_can_be_switched(trained):
    panel = trained.window.panels["segmentation"]
    before = panel.editor.grab().toImage()

    trained.press("Whitespace")
    assert panel.editor.grab().toImage() != before
    trained.press("Token List")
    assert not panel.tokens.isVisible()


def test_search_filters_the_history_and_a_row_moves_the_size(trained, qtbot):
    history = trained.window.panels["history"]
    expected = [row for row in cells(history.table) if "an" in row[2].lower()]

    trained.type(history.search, "AN")
    trained.settle()
    assert cells(history.table) == expected != []

    trained.click_row(history.table, 1)
    qtbot.keyClick(history.table, Qt.Key.Key_Return)
    assert trained.size == 256 + int(expected[1][0])
    light = THEMES["light"]
    assert [history.table.colours(row, light) for row in range(3)] == [
        (light.text, light.card),
        (light.text, light.selected),
        (light.faint, light.card),
    ]


def test_search_keeps_up_with_a_run(user):
    user.type(user.window.panels["history"].search, "a")
    user.choose("pace", "100 a second")

    user.press("Train")
    user.settle()

    tokenizer = user.workspace.tokenizer
    tokens = [tokenizer.decode_bytes([token_id]).lower() for token_id in range(256, 400)]
    assert len(cells(user.window.panels["history"].table)) == sum(b"a" in token for token in tokens)


def test_arrow_keys_move_the_slider_by_one_merge(trained, qtbot):
    slider = trained.window.panels["size_bar"].slider

    qtbot.keyClick(slider, Qt.Key.Key_Left)
    assert trained.size == 399
    qtbot.keyClick(slider, Qt.Key.Key_Home)
    qtbot.keyClick(slider, Qt.Key.Key_Right)
    assert trained.size == 257


@pytest.mark.parametrize(
    ("measure", "from_plot", "figure"),
    [
        ("Bytes per token", float, "bytes_per_token"),
        ("Total tokens", lambda y: 10**y, "tokens"),
        ("Tokens per word", float, "tokens_per_word"),
    ],
)
def test_the_plotted_curve_equals_real_encoding(user, prose_file, measure, from_plot, figure):
    user.enter("held_out", "0")
    user.press("Train")
    user.settle()

    user.menu(measure)

    sizes, values = user.window.panels["plot"].plot.lines[0].getData()
    assert len(sizes) == 145
    for x, y in zip(sizes[::24], values[::24], strict=True):
        real = workbench.evaluate(user.workspace.tokenizer.at_size(round(10**x)), prose_file)
        assert from_plot(y) == pytest.approx(getattr(real, figure))


def test_hovering_shows_values_and_clicking_moves_the_size(trained, qtbot):
    plot = trained.window.panels["plot"]
    trained.menu("Total tokens")
    # The axis takes its width when it is painted.
    for _ in range(2):
        plot.grab()
        QApplication.processEvents()
    view = plot.plot.getViewBox()
    middle = sum(view.viewRange()[1]) / 2
    at = plot.plot.mapFromScene(view.mapViewToScene(QPointF(math.log10(300), middle)))

    qtbot.mouseMove(plot.plot.viewport(), at)
    trained.wait(plot.readout.text)
    training, held_out = trained.workspace.tokenizer.record.tokens[300 - 256]
    assert plot.readout.text() == f"Size 300: {training:,} training, {held_out:,} held out"
    qtbot.mouseClick(plot.plot.viewport(), LEFT, pos=at)
    assert trained.size == 300


def test_export_asks_before_it_replaces_files(trained, tmp_path):
    workbench.export(trained.workspace.tokenizer, tmp_path / "out", size=300)
    trained.press("Export…")
    dialog = trained.window.panels["experiments"].export_dialog
    trained.type(dialog.path, str(tmp_path / "out"))

    for answer, size in (("Cancel", 300), ("Replace", 400)):
        trained.press("Export", dialog)
        assert "tokenizer.json exists already. Replace it?" in trained.read_message(answer)
        trained.settle()
        assert workbench.load(tmp_path / "out").vocab_size == size


def test_names_and_tokens_stay_text(user, tokenizer):
    user.workspace.project.store("<b>bold</b> &amp;", tokenizer)
    user.workspace.refresh()
    user.settle()
    user.click_row(user.window.panels["experiments"].table, 0)
    show_text(user, "<|endoftext|>")
    user.press("Export…")

    table, subject = (
        user.window.panels["experiments"].table,
        user.window.panels["experiments"].export_dialog.subject,
    )
    assert user.tokens == [["<|endoftext|>", "399"]]
    assert "&lt;b&gt;bold&lt;/b&gt; &amp;amp;" in table.model().index(0, 0).data(
        Qt.ItemDataRole.ToolTipRole
    )
    assert subject.text().startswith("<b>bold</b> &amp;")
    assert subject.textFormat() == Qt.TextFormat.PlainText


def test_a_long_paste_is_shown_in_part_and_counted_whole(trained):
    panel, text = trained.window.panels["segmentation"], "".join(PROSE) * 8
    trained.type(panel.editor, "<>")
    trained.qtbot.keyClick(panel.editor, Qt.Key.Key_Left)
    QApplication.clipboard().setText(text)

    panel.editor.paste()
    trained.settle()

    assert len(panel.editor.toPlainText()) == 100_000 < len(text)
    assert panel.editor.segmentation.ids.tolist() == trained.workspace.sized.encode(f"<{text}>").ids
    assert f"{len(text) + 2 - 100_000:,} more characters" in panel.hint.text()
    trained.click_row(panel.tokens, len(panel.editor.segmentation.ids) - 1)
    trained.type(panel.editor, "the")
    trained.settle()
    assert panel.editor.segmentation.text == "the"
