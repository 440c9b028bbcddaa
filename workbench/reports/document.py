"""A document is sections of text, tables and figures, which are saved as one file."""

import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from html import escape
from importlib.resources import files
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from workbench.base.errors import WorkbenchError, require_new_file
from workbench.base.staging import write_whole
from workbench.base.version import VERSION
from workbench.base.wording import listed
from workbench.reports import line_drawing, markup
from workbench.reports.chart import Lines
from workbench.reports.renderers import as_csv, as_sheet, as_text, printable
from workbench.reports.splits import Lattice, SplitWords
from workbench.reports.table import Table
from workbench.reports.units import Value

SUFFIXES = ("html", "csv", "md", "tex")

Part = Table | Lines | SplitWords | Lattice


class Section(NamedTuple):
    """A section has a heading, a paragraph, and then its tables and figures."""

    title: str
    text: str = ""
    parts: Sequence[Part] = ()


@dataclass(frozen=True, repr=False)
class Document:
    """HTML has all of a document. The other kinds of file have its tables."""

    title: str
    sections: Sequence[Section]

    def tables(self) -> list[Table]:
        """Return the tables of all sections."""
        return [it for section in self.sections for it in section.parts if isinstance(it, Table)]

    def written(self, suffix: str) -> bytes:
        """Return the contents of a file with one of the `SUFFIXES`."""
        if suffix != "html":
            return written_tables(self.tables(), suffix)
        sections = [(it.title, it.text, [*map(_as_html, it.parts)]) for it in self.sections]
        return page("document.html", title=self.title, sections=sections).encode()

    def in_a_frame(self) -> str:
        """Return the page for a notebook, in a frame that keeps its styles to itself."""
        source = escape(self.written("html").decode())
        return f'<iframe sandbox srcdoc="{source}" style="width:100%;height:40rem"></iframe>'


class Reportable:
    """A result that has a document. A notebook and a terminal show its tables."""

    suffixes: ClassVar[Sequence[str]] = SUFFIXES

    def document(self) -> Document:
        """Return the result as it is saved."""
        raise NotImplementedError

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write a report (.html) or its tables (.csv, .md, .tex), as the path's suffix says."""
        suffix = suffix_of(Path(path), self.suffixes)
        require_new_file(Path(path), (), overwrite)
        write_whole(Path(path), self.document().written(suffix))

    def __repr__(self) -> str:
        return titled_text(self.document().tables())

    def _repr_html_(self) -> str:
        return "".join(markup.as_html(it, is_titled=True) for it in self.document().tables())


def suffix_of(path: Path, known: Collection[str]) -> str:
    """Return which of the known suffixes a path has, or refuse it."""
    if (suffix := path.suffix[1:].lower()) not in known:
        endings = listed([f".{it}" for it in known])
        allowed = f"The endings are {endings}." if len(known) > 1 else f"End it in {endings}."
        raise WorkbenchError(f"Cannot tell what {path} should hold. {allowed}")
    return suffix


def titled_text(tables: Sequence[Table]) -> str:
    """Return tables for a terminal, each under its title."""
    return "\n\n".join(f"{printable(it.title)}\n{as_text(it)}" for it in tables)


def written_tables(tables: Sequence[Table], suffix: str) -> bytes:
    """Return tables as the contents of a .md, .tex or .csv file."""
    if suffix == "md":
        return "\n".join(markup.as_markdown(it, is_titled=True) for it in tables).encode()
    if suffix == "tex":
        return "\n".join(map(markup.as_latex, tables)).encode()
    if len(tables) == 1:
        return as_csv(as_sheet(tables[0]))
    rows: list[list[Value]] = []
    for table in tables:
        rows += [[table.title], *as_sheet(table), []]
    return as_csv(rows)


def page(template: str, **values: Any) -> str:
    """Fill one of the HTML templates among the resources. It needs no other file."""
    import jinja2

    loader = jinja2.FunctionLoader(
        lambda name: (files("workbench.resources") / name).read_text(encoding="utf-8")
    )
    environment = jinja2.Environment(
        loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    return environment.get_template(template).render(version=VERSION, **values)


def _as_html(part: Part) -> str:
    match part:
        case Table():
            return f"<div>{markup.as_html(part, is_titled=True)}</div>"
        case Lines():
            return line_drawing.as_svg(part)
        case SplitWords():
            return _words_html(part)
    return _lattice_html(part)


def _words_html(words: SplitWords) -> str:
    parts: list[str] = []
    for word in words.words:
        tokens = [f"<bdi>{escape(printable(it))}</bdi>" for it in word.tokens]
        for start, end in word.lit:
            tokens[start] = f"<mark>{tokens[start]}"
            tokens[end - 1] += "</mark>"
        parts += ["<br>"] * bool(parts and word.starts_line)
        parts.append(f"<span>{''.join(tokens)} <small>{escape(word.label)}</small></span>")
    return f'<p class="words">{" ".join(parts)}</p>'


def _lattice_html(lattice: Lattice) -> str:
    bars = (
        f'<span class="{"best" * it.is_best}" style="grid-area:{at}/{it.start + 1}/auto/'
        f'{it.end + 1}"><bdi>{escape(printable(it.text))}</bdi><br>{it.score:.1f}</span>'
        for at, row in enumerate(lattice.rows(), start=1)
        for it in row
    )
    columns = f"grid-template-columns:repeat({lattice.length},1fr)"
    return f'<div class="lattice" style="{columns}">{"".join(bars)}</div>'
