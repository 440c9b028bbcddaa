"""These readers extract the text of DOCX, PDF, EPUB, HTML and notebook files, part by part."""

import json
import posixpath
import re
from collections.abc import Iterable, Iterator
from contextlib import closing
from html.parser import HTMLParser
from threading import Lock
from urllib.parse import unquote
from xml.etree import ElementTree

from workbench.corpus.archives import open_zip
from workbench.corpus.decoding import decode, is_encoding
from workbench.corpus.open_file import OpenFile

_DECLARED_ENCODING = re.compile(
    rb"""<(?:meta[^>]+charset|\?xml[^>]+encoding)\s*=\s*["']?(?!utf-?16)([\w-]+)""", re.IGNORECASE
)
_EMBEDDED_FILE = re.compile(r"data:[\w/+.-]+;base64,[\w+/=]+")
_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
# These elements are skipped: the copy of a text box for old programs, moved text at its old place,
# and the readings above ruby text.
_REPEATS = ("{*}Fallback", f"{_WORD}moveFrom", f"{_WORD}rt")

_PDFIUM = Lock()
"""The lock for PDFium, which is not thread-safe. A preview may run beside an import."""
_INVISIBLE = {"script", "style", "template", "title", "svg", "noscript"}
_ANNOTATIONS = {"rp", "rt"}
_GAPS = {
    **dict.fromkeys(("td", "th"), "\t"),
    **dict.fromkeys(("br", "div", "li", "dt", "dd", "tr", "option", "caption", "figcaption"), "\n"),
    **dict.fromkeys(("p", "pre", "blockquote", "table", "ul", "ol", "dl", "hr", "form"), "\n\n"),
    **dict.fromkeys(("article", "section", "header", "footer", "nav", "aside", "main"), "\n\n"),
    **dict.fromkeys(("h1", "h2", "h3", "h4", "h5", "h6", "address", "figure", "summary"), "\n\n"),
}
_WIDTHS = ("", " ", "\t", "\n", "\n\n")
_SPACES = " \t\n\r\f"
_RUN_OF_SPACES = re.compile(f"[{_SPACES}]+")


def docx_text(file: OpenFile) -> Iterator[str]:
    """Yield a line for each paragraph, in tables and notes too, with tracked changes accepted."""
    from docx.oxml.parser import parse_xml

    archive = open_zip(file)
    notes = [it for it in ("word/footnotes.xml", "word/endnotes.xml") if it in archive.namelist()]
    main = ElementTree.fromstring(archive.read("_rels/.rels")).findall("*[@Target]")
    body = next(it.attrib["Target"] for it in main if it.attrib["Type"].endswith("/officeDocument"))
    for name in (body.lstrip("/"), *notes):
        part = parse_xml(archive.read(name))
        if not part.tag.startswith(_WORD):
            raise ValueError("save it in Word's usual format, which Strict Open XML is not")
        for repeat in list(part.iter(*_REPEATS)):
            repeat.clear()
        for paragraph in part.iter(f"{_WORD}p"):
            runs = paragraph.iter(f"{_WORD}r")
            own = (run for run in runs if next(run.iterancestors(f"{_WORD}p")) is paragraph)
            if (text := "".join(run.text for run in own)) or name not in notes:
                yield f"{text}\n"


def pdf_text(file: OpenFile) -> Iterator[str]:
    """Yield the text of each page. A PDF with no text at all, such as a scan, is an error."""
    import pypdfium2

    with _PDFIUM:
        document = pypdfium2.PdfDocument(file.stream)
        pages = len(document)
    has_text = False
    try:
        for number in range(pages):
            with _PDFIUM, closing(document[number]) as page, closing(page.get_textpage()) as layer:
                text = layer.get_text_range()
            has_text = has_text or bool(text.strip())
            # The library marks a hyphen that broke a word at the end of a line.
            yield re.sub("[\x02\ufffe]", "", text).replace("\r\n", "\n") + "\n" * bool(text)
    finally:
        with _PDFIUM:
            document.close()
    if not has_text:
        raise ValueError("its pages have no text, as scans have none until they are recognised")


def epub_text(file: OpenFile) -> Iterator[str]:
    """Yield the text of a book's chapters, in reading order."""
    archive = open_zip(file)
    container = ElementTree.fromstring(archive.read("META-INF/container.xml"))
    package_name = container.findall(".//{*}rootfile")[0].attrib["full-path"]
    package = ElementTree.fromstring(archive.read(package_name))
    addresses = {item.attrib["id"]: item.attrib["href"] for item in package.findall(".//{*}item")}
    for number, chapter in enumerate(package.findall(".//{*}itemref")):
        address = unquote(addresses[chapter.attrib["idref"]])
        name = posixpath.normpath(posixpath.join(posixpath.dirname(package_name), address))
        data = archive.read(name)
        yield "\n" * (number > 0)
        yield from _page_text([data], data, f"{file.name}/{name}", "utf-8")


def html_text(file: OpenFile) -> Iterator[str]:
    """Yield the visible text of a web page."""
    return _page_text(file.chunks(), file.start, file.name, file.reading.encoding)


def notebook_text(file: OpenFile) -> Iterator[str]:
    """Yield the source of a notebook's cells, without their outputs or embedded files."""
    sources = ("".join(cell["source"]) for cell in json.loads("".join(file.texts()))["cells"])
    texts = (_EMBEDDED_FILE.sub("", source).rstrip("\n") for source in sources if source.strip())
    yield "\n".join(f"{text}\n" for text in texts)


def _page_text(chunks: Iterable[bytes], start: bytes, name: str, encoding: str) -> Iterator[str]:
    """Yield a page's visible text, in the encoding it declares unless the user chose another."""
    declared = _DECLARED_ENCODING.search(start[:4096])
    if declared and encoding == "utf-8" and is_encoding(declared[1].decode()):
        encoding = declared[1].decode()
    return _visible_text(decode(chunks, encoding, name))


def _visible_text(html: Iterable[str]) -> Iterator[str]:
    r"""Yield the text that a browser would show for a page that arrives in parts.

    >>> "".join(_visible_text(["<h1>Hi</h1><script>x()</script><p>a  <b>b</b></p>"]))
    'Hi\n\na b\n'
    """
    page = _Page()
    for part in html:
        page.feed(part)
        yield page.take()
    page.close()
    yield page.take() + "\n" * page.has_text


class _Page(HTMLParser):
    """This parser collects the visible text of a page as it is fed."""

    def __init__(self) -> None:
        super().__init__()
        self.has_text = False
        self._parts: list[str] = []
        self._gap = ""
        """The widest whitespace that tags or spaces have called for since the last text."""
        self._invisible = self._preformatted = 0
        self._is_annotation = False

    def take(self) -> str:
        """Return the text that was found since the last call."""
        text, self._parts = "".join(self._parts), []
        return text

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._handle_tag(tag, 1)

    def handle_endtag(self, tag: str) -> None:
        self._handle_tag(tag, -1)

    def handle_data(self, data: str) -> None:
        if self._invisible or self._is_annotation:
            return
        text = data if self._preformatted else _RUN_OF_SPACES.sub(" ", data).strip(" ")
        self._widen(" " * (not self._preformatted and data[:1] in _SPACES))
        if text:
            self._parts += [self._gap * self.has_text, text]
            self._gap, self.has_text = " " * (not self._preformatted and data[-1] in _SPACES), True

    def _handle_tag(self, tag: str, step: int) -> None:
        self._invisible = max(self._invisible + step * (tag in _INVISIBLE), 0)
        # An annotation needs no end tag of its own.
        if tag in _ANNOTATIONS or tag in ("ruby", "rb") or tag in _GAPS:
            self._is_annotation = tag in _ANNOTATIONS and step > 0
        self._preformatted = max(self._preformatted + step * (tag == "pre"), 0)
        is_second_break = (tag, step, self._gap) == ("br", 1, "\n")
        self._widen("\n\n" if is_second_break else _GAPS.get(tag, ""))

    def _widen(self, gap: str) -> None:
        self._gap = max(self._gap, gap, key=_WIDTHS.index)
