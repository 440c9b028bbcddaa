"""DOCX, PDF, EPUB, HTML, notebooks and XLSX. LibreOffice made the files in fixtures/saved."""

import gzip
import io
import json
import pickle
import shutil
import sqlite3
from contextlib import closing

import docx
import numpy as np
import openpyxl
import pypdfium2
import pytest
from docx.oxml.parser import parse_xml

import workbench
from tests.corpus.test_folders import SAVED
from tests.corpus.test_sources import documents, saved
from tests.corpus.test_unpacking import as_zip
from tests.support import ROOT
from workbench.base.errors import WorkbenchError
from workbench.corpus.reading import Reading, ReadingError
from workbench.corpus.sources import Files

STORY = (SAVED / "story.txt").read_text("utf-8")


@pytest.mark.parametrize("kind", ["docx", "pdf", "epub", "html"])
def test_a_document_gives_its_text_with_no_option(kind, run, tmp_path):
    path = SAVED / f"story.{kind}"
    packed = saved(tmp_path, gzip.compress(path.read_bytes()), f"in/STORY.{kind.upper()}.gz")

    (text,) = documents(Files(path))

    # A PDF has no empty paragraphs, and an EPUB fills them with a space.
    assert text == STORY if kind in ("docx", "html") else text.split() == STORY.split()
    assert documents(Files(packed.parent)) == [text]
    code, _, remarks = run(f"train {path} --min-frequency 1 -o out")
    assert (code, f"Read 1 {kind.upper()} file." in remarks) == (0, True)
    assert workbench.load("out").encode(" naïve").pieces == ["ĠnaÃ¯ve"]


def test_docx_gives_tables_and_accepted_changes(tmp_path):
    document = docx.Document()
    paragraph = document.add_paragraph("one\ttwo\nthree ")._p
    namespace = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    for tag, inner in (("del", "delText"), ("ins", "t"), ("hyperlink", "t"), ("moveFrom", "t")):
        run = f"<w:r><w:{inner}>{tag}.</w:{inner}></w:r>"
        paragraph.append(parse_xml(f"<w:{tag} {namespace}>{run}</w:{tag}>"))
    document.add_table(1, 1).cell(0, 0).text = "cell"
    document.save(tmp_path / "a.docx")

    assert documents(Files(tmp_path)) == ["one\ttwo\nthree ins.hyperlink.\ncell\n"]


def test_a_pdf_without_text_is_refused_or_else_listed(tmp_path):
    with closing(pypdfium2.PdfDocument.new()) as scan:
        scan.new_page(100, 100).close()
        scan.save(tmp_path / "scan.pdf")
    shutil.copy(SAVED / "story.pdf", tmp_path / "paper")

    with pytest.raises(WorkbenchError, match="no text, as scans"):
        documents(Files(tmp_path / "scan.pdf"))
    with pytest.warns(UserWarning, match="Read 1 PDF file. Skipped 1 file as unreadable"):
        workbench.train(tmp_path, vocab_size=256)


def test_an_epub_is_read_in_the_order_of_its_spine(tmp_path):
    items = '<item id="a" href="z%20z.xhtml"/><item id="b" href="../a.xhtml"/>'
    spine = '<itemref idref="a"/><itemref idref="b"/>'
    book = {
        "META-INF/container.xml": '<container><rootfile full-path="in/book.opf"/></container>',
        "in/book.opf": f'<package xmlns="urn:opf">{items}{spine}</package>',
        "a.xhtml": "<html><head><title/></head><p>two</p></html>",
        "in/z z.xhtml": "<p>one</p>",
    }

    assert documents(Files(saved(tmp_path, as_zip(book), "a.epub"))) == ["one\n\ntwo\n"]


@pytest.mark.parametrize(
    ("page", "text"),
    [
        (
            b"<h1>A</h1><p><b>W</b>ord  &amp;\n more</p><ul><li>x<li>y</ul>",
            "A\n\nWord & more\n\nx\ny",
        ),
        (b"<style>p{}</style><script>'<p>'</script><!-- c --><img src='data:AAAA'>a", "a"),
        (
            b"<pre>if a:\n    b</pre><table><tr><td>1<td>2<tr><td>3</table>",
            "if a:\n    b\n\n1\t2\n3",
        ),
        (b"<meta charset='windows-1252'><p>caf\xe9<br>x", "café\nx"),
        ("<meta charset='utf-8'>é".encode("utf-16"), "é"),
        (b"<ruby>a<rp>(<rt><b>x</b>y<rp>)</ruby>b<p>c", "ab\n\nc"),
        (b"<div>" * 5000 + b"deep", "deep"),
        (b"a " * 40_000 + b"b", "a " * 40_000 + "b"),
    ],
    ids=["layout", "unseen", "pre and table", "declared", "bom", "ruby", "deep", "long"],
)
def test_html_gives_what_a_browser_shows(page, text, tmp_path):
    path = saved(tmp_path, page, "a.htm")

    assert documents(Files(path)) == [text + "\n"]


def test_markup_is_read_as_it_is_on_request(tmp_path):
    path = saved(tmp_path, b"<p>a</p>", "a.html")

    assert documents(Files(path, Reading(file_type="text"))) == ["<p>a</p>"]


def test_a_notebook_gives_no_pictures(tmp_path):
    cells = [{"source": "# Plot ![](data:image/png;base64,iVBOR+/=)"}, {"source": []}]
    cells.append({"source": ["plot()\n"], "outputs": [{"data": {"image/png": "iVBOR"}}]})
    path = saved(tmp_path, json.dumps({"cells": cells}).encode(), "a.ipynb")

    assert documents(Files(path)) == ["# Plot ![]()\n\nplot()\n"]


def test_a_workbook_is_a_table():
    assert documents(Files(SAVED / "reviews.xlsx")) == ["Warm, dry; quiet.", "Café too far", "007"]


def test_every_sheet_with_the_column_is_read(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Collected in May, by the harbour office."])
    sheets = {
        "A": [[], [None, "Our title"], [None, "id", "Text"], [None, 1, "one\ntwo"], [None, 2]],
        "B": [["text", "other"], [1984, "x"]],
        "Hidden": [["text"], ["unseen"]],
    }
    for title, rows in sheets.items():
        sheet = workbook.create_sheet(title)
        for row in rows:
            sheet.append(row)
    sheet.sheet_state = "hidden"
    workbook.save(tmp_path / "a.xlsx")
    files = Files(tmp_path / "a.xlsx")

    assert documents(files) == ["one\ntwo", "1984"]
    assert "1 sheet as lacking the column" in str(files.report)


def binary_files(folder):
    with closing(sqlite3.connect(folder / "a.db")) as connection:
        connection.execute("CREATE TABLE t (x)")
    np.save(array := io.BytesIO(), np.arange(99))
    return {
        "picture.txt": ((ROOT / "docs/pictures/window.png").read_bytes(), "Portable Network"),
        "b.db": ((folder / "a.db").read_bytes(), "SQLite"),
        "a.pptx": (as_zip({"ppt/presentation.xml": "<a/>"}), ".pptx"),
        "a.7z": (b"7z\xbc\xaf\x27\x1c\0\x04" + bytes(99), "7-Zip"),
        "a.npy": (array.getvalue(), "not text"),
        "a.pkl": (pickle.dumps(list(range(999))), "not text"),
    }


def test_any_other_binary_kind_is_named_and_no_encoding_is_advised(tmp_path):
    for name, (data, kind) in binary_files(tmp_path).items():
        for encoding in ("utf-8", "windows-1252"):
            with pytest.raises(WorkbenchError, match=kind) as refusal:
                documents(Files(saved(tmp_path, data, name), Reading(encoding=encoding)))
            assert not isinstance(refusal.value, ReadingError), name


@pytest.mark.parametrize("start", ["BMW cars", "MZ is a code", "ID3 tags", "PAR1 of it", "{a}"])
def test_text_that_begins_like_a_binary_file_is_text(start, tmp_path):
    assert documents(Files(saved(tmp_path, f"{start}\x1b[0m\x07".encode(), "notes"))) == [
        f"{start}\x1b[0m\x07"
    ]


@pytest.mark.parametrize("kind", ["docx", "pdf", "epub", "xlsx", "ipynb", "arrow", "zip", "tar"])
def test_a_file_that_is_not_what_it_is_called_gets_one_message(kind, tmp_path):
    with pytest.raises(WorkbenchError, match="is damaged or cut short"):
        documents(Files(saved(tmp_path, b"Just text", f"a.{kind}")))
