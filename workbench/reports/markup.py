"""These functions write a table as Markdown, LaTeX and HTML, in which its text stays text."""

import html
import re
from collections.abc import Callable

from workbench.reports.renderers import printable
from workbench.reports.table import Table

_MARKDOWN = re.compile(r"[\\`*_\[\]<>|&~$#!]|:(?=//)|(?<=www)\.")
_LATEX = {sign: f"\\{sign}" for sign in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "*": "{*}",
    "-": "{-}",
    "`": r"\textasciigrave{}",
    "†": r"\dag{}",
    "‡": r"\ddag{}",
    "±": r"$\pm$",
    "−": "$-$",
    "×": r"$\times$",
    "⟨": r"$\langle$",
    "⟩": r"$\rangle$",
}


def _cells(table: Table, escape: Callable[[str], str], bold: str) -> list[list[str]]:
    """Return the heading and the rows, escaped. `bold` has {} where a winner's text goes."""
    texts = [[it.title for it in table.columns], *map(table.texts, range(len(table.rows)))]
    rows = [[escape(printable(cell)) for cell in row] for row in texts]
    for row, place in table.best:
        rows[row + 1][place] = bold.replace("{}", rows[row + 1][place])
    return rows


def _notes(table: Table) -> str:
    return printable(" ".join(filter(None, table.notes)))


def as_markdown(table: Table, *, is_titled: bool = False) -> str:
    r"""Return a table in GitHub's Markdown.

    >>> from workbench.reports.table import Column
    >>> print(as_markdown(Table("", [Column("name", "Name")], [["a_b|c"]])), end="")
    | Name |
    | :-- |
    | a\_b\|c |
    """

    def escape(text: str) -> str:
        return _MARKDOWN.sub(r"\\\g<0>", text)

    heading, *rows = _cells(table, escape, "**{}**")
    rule = ["--:" if it.is_right else ":--" for it in table.columns]
    lines = "".join(f"| {' | '.join(row)} |\n" for row in (heading, rule, *rows))
    title = f"### {escape(printable(table.title))}\n\n" * is_titled
    return title + lines + f"\n{escape(_notes(table))}\n" * bool(_notes(table))


def as_latex(table: Table) -> str:
    """Return a float for the packages booktabs and adjustbox. A table that is too wide shrinks."""

    def escape(text: str) -> str:
        return "".join(_LATEX.get(it, it) for it in text)

    heading, *rows = (" & ".join(row) + r" \\" for row in _cells(table, escape, r"\textbf{{}}"))
    aligned = "".join("r" if it.is_right else "l" for it in table.columns)
    lines = [
        r"% Needs \usepackage{booktabs,adjustbox}",
        *(r"\begin{table*}", r"\centering", r"\begin{adjustbox}{max width=\linewidth}"),
        *(rf"\begin{{tabular}}{{{aligned}}}", r"\toprule", heading, r"\midrule", *rows),
        *(r"\bottomrule", r"\end{tabular}", r"\end{adjustbox}"),
        rf"\caption{{{escape(f'{printable(table.title)}. {_notes(table)}'.strip())}}}",
        r"\end{table*}",
    ]
    return "\n".join(lines) + "\n"


def as_html(table: Table, *, is_titled: bool = False) -> str:
    """Return a table and its notes as HTML."""
    sides = ["right" if it.is_right else "left" for it in table.columns]

    def line(tag: str, row: list[str]) -> str:
        cells = zip(sides, row, strict=True)
        inner = "".join(f'<{tag} style="text-align:{it}">{text}</{tag}>' for it, text in cells)
        return f"<tr>{inner}</tr>\n"

    heading, *rows = _cells(table, html.escape, "<strong>{}</strong>")
    body = "".join(line("td", row) for row in rows)
    notes = f'<p class="note">{html.escape(_notes(table))}</p>\n' * bool(_notes(table))
    title = f"<caption>{html.escape(printable(table.title))}</caption>" * is_titled
    head = title + f"\n<thead>{line('th', heading)}</thead>" * any(heading)
    return f"<table>{head}\n<tbody>\n{body}</tbody></table>\n{notes}"
