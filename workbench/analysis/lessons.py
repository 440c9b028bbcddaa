"""The lessons train on a few words, show each step, and then encode a new word."""

import tomllib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.resources import files
from itertools import product
from typing import Any, cast

import regex

from workbench.analysis.corpus.characters import shown_text
from workbench.base import wording
from workbench.base.arguments import require_type
from workbench.base.errors import WorkbenchError, require_choice
from workbench.base.jobs import Job, Progress
from workbench.corpus.sources import Files, blocks_of
from workbench.families.catalogue import ALGORITHMS
from workbench.families.lesson import Frame
from workbench.families.settings import Settings
from workbench.reports.document import Document, Part, Reportable, Section
from workbench.reports.renderers import printable
from workbench.reports.splits import SplitWord, SplitWords
from workbench.reports.table import Column, Table
from workbench.reports.units import COUNT
from workbench.text.blocks import DOCUMENT_END, to_utf8
from workbench.tokenizer.display import token_text
from workbench.tokenizer.model import SymbolModel
from workbench.tokenizer.text_words import TextWords
from workbench.training.run import prepare, train

LARGEST_CORPUS = 20_000
LONGEST_WORD = 60
"""The most characters that a lesson takes to train on, and to encode."""
_AS_TAUGHT: dict[str, Any] = {
    "min_frequency": 1,
    "score": "ratio",
    "ties": "first-seen",
    "character_coverage": 1.0,
    # Fallback bytes would fill the tables.
    "byte_fallback": False,
}
_COMPARED_MERGES = 50
_STEPS_IN_A_HANDOUT, _ROWS_IN_A_HANDOUT = 100, 10
_COUNTED_WORD = r"\s*([^\s,;:]*[^\d\s,;:][^\s,;:]*+)[ \t,;:]+[x×]?([1-9]\d{0,8})\b[\s,;]*"


@dataclass(frozen=True)
class Topic:
    """A topic is a lesson's introduction and example. One without `options` compares units."""

    title: str
    text: str
    corpus: str
    word: str
    options: dict[str, Any] = field(default_factory=dict)


@cache
def topics() -> dict[str, Topic]:
    """Return the lessons in resources/lessons.toml by name."""
    text = (files("workbench.resources") / "lessons.toml").read_text(encoding="utf-8")
    return {name: Topic(**entry) for name, entry in tomllib.loads(text).items()}


@dataclass(frozen=True, repr=False)
class Walkthrough(Reportable):
    """The result of `workbench.lesson`: the steps of one lesson on some words."""

    suffixes = ("html",)
    topic: Topic
    word: str
    """The text that is encoded."""
    training: Sequence[Callable[[], Frame]]
    encoding: Sequence[Frame]

    def __len__(self) -> int:
        return len(self.training) + len(self.encoding)

    def frame(self, step: int) -> Frame:
        """Return what a step shows."""
        first = len(self.training)
        return self.training[step]() if step < first else self.encoding[step - first]

    @property
    def steps(self) -> list[dict[str, Any]]:
        """Each step's `title`, `caption` and `words`, of which each is a list of tokens."""
        return [
            {"title": it.title, "caption": it.caption, "words": [w.tokens for w in it.words.words]}
            for it in map(self.frame, range(len(self)))
        ]

    def document(self) -> Document:
        """Return the handout."""
        shown = [frame() for frame in self.training[:_STEPS_IN_A_HANDOUT]]
        if self.training[_STEPS_IN_A_HANDOUT:]:
            last = self.training[-1]()
            shown.append(replace(last, caption=f"Some steps are left out here. {last.caption}"))
        sections = [Section("How it works", self.topic.text)]
        for it in (*shown, *self.encoding):
            table = replace(it.candidates, rows=it.candidates.rows[:_ROWS_IN_A_HANDOUT])
            parts: list[Part] = [it.words, *[it.lattice] * bool(it.lattice.edges)]
            sections.append(Section(it.title, it.caption, parts + [table] * bool(table.rows)))
        return Document(self.topic.title, sections)

    def __repr__(self) -> str:
        lines = []
        for title, text, (words, *_) in self.document().sections[1:]:
            shown = cast(SplitWords, words).words[:_ROWS_IN_A_HANDOUT]
            lines += [title, *(f"    {it.text}" for it in shown), text, ""]
        return "\n".join(map(printable, lines)).strip()

    def _repr_html_(self) -> str:
        return self.document().in_a_frame()


def walk_through(name: str, text: str | None = None, word: str | None = None) -> Job[Walkthrough]:
    """Give a lesson on `text`, or on its own example. Without `word`, one is made up to encode."""
    topic = topics()[require_choice("lesson", name, topics())]
    text = topic.corpus if text is None else text
    require_type("text", text, str)
    if len(text) > LARGEST_CORPUS:
        raise WorkbenchError(
            f"A lesson takes up to {LARGEST_CORPUS:,} characters. Add a larger text as a corpus."
        )
    if not text.strip():
        raise WorkbenchError("Type some words to learn from.")
    counted = word_counts_in(text)
    example = topic.word if text == topic.corpus else invented_word(text)
    if len(to_utf8(word := (word or "").strip() or example).decode()) > LONGEST_WORD:
        raise WorkbenchError(f"A lesson encodes up to {LONGEST_WORD} characters.")
    lines = [f"{it} {count}" for it, count in counted] or text.splitlines()
    if not topic.options:
        return Walkthrough(topic, word, [], [(yield from _units(lines, bool(counted), word))])
    algorithm = ALGORITHMS[topic.options["algorithm"]]
    defaults = {key: value for key, value in _AS_TAUGHT.items() if key in algorithm.options}
    options: dict[str, Any] = defaults | topic.options | {"word_counts": bool(counted)}
    settings = Settings.from_options(vocab_size=5 * LARGEST_CORPUS, **options)
    lesson = yield from (yield from prepare(blocks_of(lines), settings, threads=1)).lesson()
    # Counted words are learned as they stand after a space.
    typed = " " * (bool(counted) and settings.pipeline.spaces == "kept") + word
    pipeline, encoding = lesson.tokenizer.spec.pipeline, list[Frame]()
    space = cast(SymbolModel, lesson.tokenizer.spec.model).alphabet.space
    words = TextWords(pipeline, typed.encode(), specials_as_text=True, distinct=False).words
    for at in range(len(words)):
        yield Progress("Encoding")
        one = words.rows(at, at + 1).compact()
        name = shown_text(one.values.tobytes().replace(space.encode(), b" ").strip() or b" ")
        encoding += (
            replace(it, title=f"Encoding “{name}”: {it.title}") for it in lesson.encoding(one)
        )
    return Walkthrough(topic, word, lesson.training, encoding)


def word_counts_in(text: str) -> list[tuple[str, str]]:
    """Return the words and their counts if the text is a list of two or more, or else nothing.

    >>> word_counts_in("low 5, lower: 2"), word_counts_in("in 1999"), word_counts_in("a 1 b 2 c")
    ([('low', '5'), ('lower', '2')], [], [])
    """
    found = regex.fullmatch(f"(?>{_COUNTED_WORD})++", text)
    pairs = [*zip(found.captures(1), found.captures(2), strict=True)] if found else []
    return pairs if pairs[1:] else []


def invented_word(text: str) -> str:
    """Make up a word from the start of one of the text's words and the end of another.

    >>> invented_word("banana bandana")
    'bandnana'
    """
    known = dict.fromkeys(regex.findall(r"[\p{L}\p{M}]+", text) or text.split())
    longest = [regex.findall(r"\X", it)[:10] for it in sorted(known, key=len, reverse=True)[:5]]
    made = [
        "".join(a[: (len(a) + 1) // 2] + b[len(b) // 3 :])
        for a, b in product(longest, repeat=2)
        if a != b
    ]
    return next((it for it in made if it not in known), "".join(longest[0] + longest[0][-2:]))[
        :LONGEST_WORD
    ]


def text_in(corpus: Files) -> str:
    """Return the text of a small file, for a lesson to train on."""
    text = next(iter(corpus)).data.replace(DOCUMENT_END, b"\n").decode().strip()
    if len(text) > LARGEST_CORPUS:
        raise WorkbenchError(
            f"{corpus.name} has over {LARGEST_CORPUS:,} characters. Add it as a corpus instead."
        )
    return text


def _units(lines: list[str], word_counts: bool, sentence: str) -> Job[Frame]:
    """Split one sentence as words, as characters and as subwords, each trained on the lines."""
    size = len(set("".join(lines).lower())) + _COMPARED_MERGES
    kinds: dict[str, dict[str, Any]] = {
        "Words": {"algorithm": "word"},
        "Characters": {"algorithm": "char"},
        "Subwords": {"algorithm": "sentencepiece-bpe", "byte_fallback": False, "vocab_size": size},
    }
    rows, splits = [], []
    for title, options in kinds.items():
        options |= {"lowercase": True, "min_frequency": 1, "word_counts": word_counts}
        tokenizer = yield from train(blocks_of(lines), Settings.from_options(**options), threads=1)
        vocabulary, ids = tokenizer.vocabulary, tokenizer.encode(sentence).ids
        lost = [(at, at + 1) for at, it in enumerate(ids) if it == vocabulary.unknown_id]
        splits.append(SplitWord([token_text(vocabulary, it) for it in ids], title, lost, True))
        rows.append((title, tokenizer.vocab_size, len(ids), len(lost)))
    counts = (Column(it.lower(), it, COUNT, width=it) for it in ("Size", "Tokens", "Unknown"))
    table = Table("Units", [Column("unit", "Unit", width="Characters"), *counts], rows)
    words, characters, subwords = (row[2] for row in rows)
    caption = f"“{sentence}” takes {wording.counted(words, 'token')} as words, "
    caption += f"{characters} as characters and {subwords} as subwords."
    caption += " The marked tokens are unknown, so their text is lost." * any(
        row[3] for row in rows
    )
    return Frame("Three kinds of token", caption, SplitWords(splits), table)
