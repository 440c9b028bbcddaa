"""Axes and tokens are drawn so that they can be read."""

import math

import pytest
from PySide6.QtGui import QTextLayout

from workbench.gui.widgets.charts.parts import Axis
from workbench.reports.renderers import as_sheet
from workbench.reports.table import Column, Table
from workbench.tokenizer.display import shown
from workbench.tokenizer.tokens import Kind, Token


@pytest.mark.parametrize("largest", [1500, 9000, 30_000])
def test_a_narrow_logarithmic_axis_has_two_ticks(qapp, largest):
    axis = Axis("bottom", is_logarithmic=True)

    ((_, ticks),) = axis.tickValues(math.log10(110), math.log10(largest), 100)

    assert 2 <= len(ticks) <= 4


def test_a_right_to_left_token_ends_in_an_unmirrored_mark(qapp):
    text = shown(Token(Kind.ORDINARY, "שלום".encode(), ends_word=True))
    layout = QTextLayout(text)
    layout.beginLayout()
    line = layout.createLine()
    layout.endLayout()

    def left_edge(character):
        return line.glyphRuns(text.index(character), 1)[0].positions()[0].x()

    assert "".join(sorted("שלום</w>", key=left_edge)) == "</w>" + "שלום"[::-1]
    assert [*as_sheet(Table("", [Column("token", "Token")], [[text]]))][1] == ["שלום</w>"]
