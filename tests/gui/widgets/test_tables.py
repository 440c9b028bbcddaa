"""A table view reads only the rows in view, and keeps the user's place while rows arrive."""

import pytest
from PySide6.QtCore import Qt

from workbench.gui.widgets.tables import TableView
from workbench.reports.table import Column, LazyRows, Table
from workbench.reports.units import COUNT


def numbers(count, read=lambda _: None, title="Number"):
    def row(number):
        read(number)
        return number, "<b>"

    columns = [Column("number", title, COUNT), Column("text", "Text")]
    return Table("Numbers", columns, LazyRows(range(count), row))


@pytest.fixture
def view(qtbot):
    qtbot.addWidget(widget := TableView("Numbers"))
    widget.resize(300, 300)
    widget.show()
    return widget


def test_only_the_rows_in_view_are_read(view):
    read = set()

    view.show_table(numbers(200_000, read.add))
    view.scroll_to_centre(150_000)
    view.grab()

    assert 150_000 in read
    assert len(read) < 40


def test_more_rows_keep_the_place_and_other_headings_do_not(view):
    chosen = []
    view.rows_chosen.connect(chosen.append)
    view.show_table(numbers(1000))
    view.scroll_to_centre(500)
    view.select_rows([500])
    top = view.rowAt(0)

    view.show_table(numbers(2000))
    assert (view.rowAt(0), view.selected_rows()) == (top, [500])
    view.show_table(numbers(2000, title="Rank"))

    assert (view.selected_rows(), chosen) == ([], [])


def test_a_tooltip_spells_out_its_row_as_plain_text(view):
    view.show_table(numbers(2000))

    tip = view.model().index(1200, 0).data(Qt.ItemDataRole.ToolTipRole)

    assert "Number: 1,200\nText: &lt;b&gt;" in tip
