import csv
import errno
import re
import zlib
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pyqtgraph as pg
import pytest
from PySide6.QtGui import QColor, QImage
from PySide6.QtWidgets import QLabel, QWidget

from tests.gui.panels.test_results import click_cell, open_results
from tests.support import PROSE, train, write_parallel
from workbench.gui.widgets import dialogs
from workbench.gui.widgets.charts.canvas import Canvas
from workbench.gui.widgets.saving import CanBeSaved
from workbench.gui.widgets.tables import TableView
from workbench.gui.widgets.theme import THEMES
from workbench.reports.chart import Lines, Series
from workbench.reports.renderers import as_sheet

RISKY = ["<s>", "<script>", "=1+1"]


def save(user, item, path):
    user.menu(f"{item}…", "File")
    user.pick_file(path)
    return path


def rows_in(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, quoting=csv.QUOTE_NONNUMERIC))


def texts_in(path):
    return [it.text for it in ElementTree.parse(path).iter() if it.tag.endswith("}text")]


def colours_in(path):
    image = QImage(str(path))
    rows, columns = range(0, image.height(), 2), range(0, image.width(), 7)
    return {QColor(image.pixel(x, y)).name() for x in columns for y in rows}


@pytest.fixture
def risky(user, tmp_path):
    """Tokens, experiments and languages that look like markup or a formula."""
    for name in RISKY:
        tokenizer = train(PROSE, vocab_size=300, special_tokens=RISKY[: RISKY.index(name) + 1])
        user.workspace.project.store(name, tokenizer)
    texts = {"en": ["a <s> b"], "=1+1": ["<script> =1+1"], "&lt;b&gt;": ["c"]}
    user.window.panels["corpora"].adder.add_parallel(write_parallel(tmp_path / "odd", texts))
    user.settle()
    user.click_row(user.window.panels["experiments"].table, 2)
    user.settle()
    return user


def test_every_plot_and_table_of_the_window_can_be_saved(trained):
    window = trained.window

    for widget in window.findChildren(TableView) + window.findChildren(pg.PlotWidget):
        owner = widget if isinstance(widget, CanBeSaved) else widget.parentWidget()
        assert "&Save As…" in [action.text() for action in owner.actions()]
    for widget in window.findChildren(QWidget):
        if isinstance(widget, CanBeSaved) and (savable := widget.savable()).draw:
            assert QImage.fromData(savable.draw("png")).width() > 0
            assert ElementTree.fromstring(savable.draw("svg")).tag.endswith("svg")
            assert savable.draw("pdf").startswith(b"%PDF-")
            assert len(savable.table().columns) >= 2


def test_the_size_plot_is_saved_light_and_with_all_its_data(trained, tmp_path):
    trained.window.appearance.set_theme("dark")
    plot = "Plot: Bytes per token by size"

    png, svg, data = (save(trained, plot, tmp_path / name) for name in ("a.png", "a.SVG", "a.csv"))

    assert colours_in(png) >= {"#ffffff", THEMES["light"].accent}
    assert not colours_in(png) & {THEMES["dark"].card, "#000000"}
    held_out = f"Held-out text ({trained.workspace.tokenizer.held_out_share:.1%})"
    assert {held_out, "Training text"} <= set(texts_in(svg))
    heading, *rows = rows_in(data)
    assert heading == ["Series", "Vocabulary size (tokens)", "Bytes per token"]
    assert len(rows) == 2 * 145
    assert rows[-1] == [held_out, 400, trained.workspace.tokenizer.bytes_per_token]


def test_curves_can_be_told_apart_without_colour(qtbot):
    def grey_picture(*colours):
        series = [Series("a", [1, 9], [n, n + 1], colour) for n, colour in enumerate(colours)]
        grey = replace(THEMES["light"], series=("#444444",))
        qtbot.addWidget(canvas := Canvas(Lines("", "x", "y", series), grey))
        return canvas.grab().toImage()

    assert grey_picture(0, 4) == grey_picture(0, 4)
    assert grey_picture(0, 4) != grey_picture(4, 0)


def test_a_pdf_has_no_frame(trained):
    pdf = trained.window.panels["plot"].savable().draw("pdf")

    streams = [part.split(b"endstream")[0] for part in pdf.split(b">>\nstream\n")[1:]]
    unpacked = (zlib.decompress(it) for it in streams if it.startswith(b"x"))
    (page,) = (it for it in unpacked if it.startswith(b"/GSa"))
    # A shape that is begun without setting a colour comes out black.
    assert not re.search(rb"\nq\n[\d.]+ [\d.]+ m\n", page)


def test_a_whole_table_is_saved_with_its_figures_as_numbers(risky, tmp_path):
    risky.menu("Vocabulary")
    risky.settle()

    heading, *rows = rows_in(save(risky, "Table: Vocabulary", tmp_path / "tokens.csv"))

    assert (heading[:2], len(rows)) == (["Id", "Token"], 300)
    assert [row[:2] for row in rows[:3]] == [[0, "<s>"], [1, "<script>"], [2, "'=1+1"]]
    tokenizer = risky.workspace.tokenizer
    counts = [row[heading.index("Count")] for row in rows]
    assert sum(counts) == sum(len(tokenizer.encode(line)) for line in PROSE)


def test_risky_text_stays_text_in_the_results(risky, tmp_path):
    panel = open_results(risky, "Texts")
    click_cell(risky, "<script>", 1)

    risky.press("Save Figure…")
    risky.pick_file(figure := tmp_path / "figure.svg")
    risky.press("Save Table…")
    risky.pick_file(data := tmp_path / "data.csv")

    assert {*RISKY, "&lt;b&gt;"} <= set(texts_in(figure))
    assert b"<script" not in figure.read_bytes()
    assert {row[0] for row in rows_in(data)[1:]} == {"<s>", "<script>", "'=1+1"}
    assert {row[4] for row in rows_in(data)[1:]} == {"English", "'=1+1", "&lt;b&gt;"}
    assert [passage.title.text() for passage in panel.by_tab["Texts"].passages] == ["<script>"]
    shown = [it for it in risky.window.findChildren(QLabel) if "<s" in it.text()]
    assert {it.textFormat().name for it in shown} == {"PlainText"}


def test_a_lattice_is_saved_too(user, tmp_path):
    user.choose("algorithm", "Unigram")
    user.press("Train")
    user.settle()
    user.workspace.word_chosen.emit("the", 1)
    user.settle()

    svg, data = (save(user, "Plot: Lattice", tmp_path / name) for name in ("l.svg", "l.csv"))

    with data.open(encoding="utf-8-sig") as file:
        assert "·the" in [row[0] for row in csv.reader(file)]
    assert "·the" in texts_in(svg)


def test_a_file_that_cannot_be_written_is_reported(trained, tmp_path):
    save(trained, "Table: History", tmp_path / "history.png")

    assert "saved as CSV" in trained.read_message()
    assert not (tmp_path / "history.png").exists()


def test_a_table_that_changes_while_it_is_saved_is_not_saved_mixed(trained):
    trained.menu("Vocabulary")
    trained.settle()
    view = trained.window.panels["vocabulary"].table
    before, being_saved = list(as_sheet(view.table)), view.savable()

    trained.slide_to(300)

    assert (len(before), len(view.table.rows)) == (1 + 400, 300)
    assert list(as_sheet(being_saved.table())) == before


def test_an_empty_view_is_not_saved(user, tmp_path):
    path = save(user, "Plot: Bytes per token by size", tmp_path / "nothing.png")

    assert ("is empty" in user.read_message(), path.exists()) == (True, False)


@pytest.fixture
def save_over(trained, monkeypatch):
    """Qt's own question about replacing a file would block the test."""

    def choose_paths(*arguments, choose=dialogs.choose_paths, **options):
        return choose(*arguments, **options, confirm=False)

    monkeypatch.setattr(dialogs, "choose_paths", choose_paths)
    return lambda path: save(trained, "Table: History", path)


def test_a_project_is_never_saved_over(trained, save_over):
    path = trained.workspace.project.path
    before = path.read_bytes()

    save_over(path)

    assert "it is a project" in trained.read_message()
    assert path.read_bytes() == before


def test_a_file_is_replaced_whole_or_not_at_all(trained, save_over, tmp_path, monkeypatch):
    def fill_the_disk(file, data, write=Path.write_bytes):
        write(file, data[:10])
        raise OSError(errno.ENOSPC, "No space left on device")

    (path := tmp_path / "history.csv").write_text("old")
    path.chmod(0o640)
    mode = path.stat().st_mode

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", fill_the_disk)
        save_over(path)
    assert ("No space left" in trained.read_message(), path.read_text()) == (True, "old")
    save_over(path)

    assert (len(rows_in(path)), path.stat().st_mode) == (1 + 400 - 256, mode)
    assert not list(tmp_path.glob(".workbench*"))
