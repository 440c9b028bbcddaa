import csv
import io
import json

import numpy as np
import pytest

from workbench.reports.chart import Lines, Series
from workbench.reports.renderers import as_csv, as_json, as_sheet, as_text
from workbench.reports.table import Column, LazyRows, Table, figure_list
from workbench.reports.units import COUNT, FINE_SHARE, RATIO, SHARE, YES_NO, Figure

COSTS = Table(
    "Costs",
    [
        Column("name", "Name"),
        Column("tokens", "Tokens", COUNT),
        Column("ratio", "Bytes\nper token", RATIO),
        Column("lost", "Lost", SHARE),
        Column("lossy", "Lossy", YES_NO),
    ],
    [
        ("small", 1_234_567, Figure(11 / 7, RATIO, "†"), 0.00001, True),
        ("large", 89, Figure(None, RATIO), None, False),
    ],
    notes=["", "† Lossy."],
)


def words(*texts):
    columns = [Column("word", "Word"), Column("count", "N", COUNT)]
    return Table("Words", columns, [(text, -1) for text in texts])


def saved(table):
    return as_csv(as_sheet(table)).decode("utf-8-sig")


def test_the_terminal_gets_aligned_figures_with_their_flags_and_notes():
    assert as_text(COSTS.only("name", "tokens", "lost", "lossy")).split("\n") == [
        "Name      Tokens   Lost  Lossy",
        "small  1,234,567  <0.1%    yes",
        "large         89            no",
        "",
        "† Lossy.",
    ]
    assert [COSTS.texts(row)[2] for row in (0, 1)] == ["† 1.571", "–"]


def test_wide_and_combining_characters_keep_the_columns_straight():
    assert as_text(words("猫猫猫", "e\u0301", "abc")).split("\n") == [
        "Word     N",
        "猫猫猫  -1",
        "e\u0301       -1",
        "abc     -1",
    ]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("\x1b[2J", "⟨U+001B⟩[2J"),
        ("a\r\nb", "a⟨U+000D⟩⟨U+000A⟩b"),
        ("\x9b\u202e\udc80", "⟨U+009B⟩⟨U+202E⟩⟨U+DC80⟩"),
        ("\u2068שלום\u2069", "שלום"),
        ("[bold]a[/bold]", "[bold]a[/bold]"),
    ],
)
def test_no_text_steers_the_terminal(text, shown):
    table = Table("", [Column("word", text)], [[text]], notes=[text])

    assert as_text(table).split("\n") == [shown, shown, "", shown]


def test_a_list_of_figures_has_no_heading_and_skips_what_does_not_apply():
    figures = {"name": "a", "held_out": None, "exact": False, "words": 1000, "seconds": 0.5}

    assert as_text(figure_list("Run", figures)).split("\n") == [
        "Name         a",
        "Exact       no",
        "Words    1,000",
        "Seconds  0.500",
    ]


def test_a_table_without_rows_keeps_its_heading():
    assert (as_text(words()), saved(words())) == ("Word  N", '"Word","N"\r\n')
    assert as_json(words()) == "[]"


def test_csv_holds_unrounded_numbers_and_a_column_of_flags():
    assert saved(COSTS).split("\r\n") == [
        '"Name","Tokens","Bytes per token","Bytes per token flag","Lost","Lossy"',
        '"small",1234567,1.5714285714285714,"†",1e-05,"yes"',
        '"large",89,"","","","no"',
        "",
    ]


def test_text_that_looks_like_a_formula_or_a_number_stays_text_in_csv():
    risky = ["=1+1", "@SUM(A1)", "-2", "\t=1", "007", "TRUE", "\u2068=שלום\u2069"]
    plain = ["猫", 'a "b",\nc', "\x1b[2J"]

    _, *rows = csv.reader(io.StringIO(saved(words(*risky, *plain))), quoting=csv.QUOTE_NONNUMERIC)

    guarded = ["'=1+1", "'@SUM(A1)", "'-2", "'\t=1", "'007", "'TRUE", "'=שלום"]
    assert rows == [[text, -1] for text in guarded + plain]


def test_json_holds_values_under_the_keys_and_text_as_it_is():
    result = json.loads(as_json({"costs": COSTS.only("ratio", "lossy"), "words": words("=\x1b")}))

    assert result == {
        "costs": [
            {"ratio": 11 / 7, "ratio_flag": "†", "lossy": True},
            {"ratio": None, "ratio_flag": "", "lossy": False},
        ],
        "words": [{"word": "=\x1b", "count": -1}],
    }


def test_only_the_rows_that_are_read_are_worked_out():
    asked = []

    def row(number):
        asked.append(number)
        return [number]

    table = Table("", [Column("n", "N", COUNT)], LazyRows(np.arange(200_000)[::-1], row))

    assert (len(table.rows), table.texts(1), asked) == (200_000, ["199,998"], [199_998])


def test_a_column_is_as_wide_as_its_unit_or_its_title():
    assert [it.widest for it in COSTS.only("name", "lost", "lossy").columns] == [
        "",
        ">99.9%",
        "Lossy",
    ]
    assert Column("kind", "Kind", width="unknown").widest == "unknown"


def test_a_fine_share_is_not_rounded_to_none_or_all():
    texts = [FINE_SHARE.spell(share) for share in (0, 1e-6, 0.5, 1 - 1e-6, 1)]

    assert texts == ["0.00%", "<0.01%", "50.00%", ">99.99%", "100.00%"]


@pytest.mark.parametrize(
    ("chart", "expected"),
    [
        (
            Lines("", "Size", "Tokens", [Series("a", np.array([1, 2]), np.array([0.5, 4]))]),
            [["Series", "Size", "Tokens"], ["a", 1, 0.5], ["a", 2, 4]],
        ),
        (
            Lines("", "Length", "Count", [Series("", [1, 2, 4], [7, 8], style="histogram")]),
            [["Length from", "Length below", "Count"], [1, 2, 7], [2, 4, 8]],
        ),
    ],
)
def test_a_chart_gives_its_data(chart, expected):
    assert list(as_sheet(chart.table())) == expected
