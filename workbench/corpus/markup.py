"""This module extracts an HTML page's text, in lines and paragraphs as a browser shows it."""

import re
from collections.abc import Iterable, Iterator
from html.parser import HTMLParser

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


def visible_text(html: Iterable[str]) -> Iterator[str]:
    r"""Yield the text that a browser would show for a page that arrives in parts.

    >>> "".join(visible_text(["<h1>Hi</h1><script>x()</script><p>a  <b>b</b></p>"]))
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
