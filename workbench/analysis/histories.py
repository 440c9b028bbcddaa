"""Each family's history as a table, and what there is to say about one of its steps."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, cast

import numpy as np

from workbench.analysis.explanations import Explanation
from workbench.base.jobs import Job
from workbench.base.kernels import Int32s, Int64s
from workbench.corpus.languages import language_names
from workbench.families.bpe.model import Bpe
from workbench.families.catalogue import ALGORITHMS
from workbench.families.merging.history import merged_text
from workbench.text.ragged import ragged_bytes
from workbench.tokenizer.alphabets import Spelled
from workbench.tokenizer.display import Section, score_text, shown, token_text
from workbench.tokenizer.foreign import ForeignTokenizer
from workbench.tokenizer.search import find_rows
from workbench.tokenizer.tokenizer import Tokenizer
from workbench.tokenizer.tokens import Kind, Token

Cell = tuple[str, Callable[[int], str], str | None]
"""A column's title, its text for a step, and its widest text if it holds figures."""

_DEEPEST_TREE = 8
"""A long token's whole tree would be vast."""


class History(ABC):
    """Its cells need no kernel, so a window can ask for them at any time."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self.tokenizer = tokenizer
        self.steps = tokenizer.record.steps if tokenizer.record else {}

    @cached_property
    def sizes(self) -> Int64s:
        """After each step."""
        return self.tokenizer.step_sizes

    def __len__(self) -> int:
        return len(self.sizes)

    def __bool__(self) -> bool:
        return True

    @abstractmethod
    def columns(self) -> list[Cell]: ...

    @abstractmethod
    def details(self, step: int) -> Explanation: ...

    def token_of(self, step: int) -> tuple[Tokenizer, int] | None:
        """The id that the step made, in the tokenizer as it was then."""
        then = self.tokenizer.at_step(step + 1)
        return then, int(then.layout.ordinary[-1])

    def find(self, query: str) -> Job[Int64s]:
        return find_rows(len(self), self._spell, query)

    @abstractmethod
    def _spell(self, steps: Int32s) -> Spelled: ...

    def _count(self, step: int) -> str:
        return f"{self.steps['count'][step]:,}" if "count" in self.steps else ""


class MergeHistory(History):
    def __init__(self, tokenizer: Tokenizer) -> None:
        super().__init__(tokenizer)
        self._rules = cast(Bpe, tokenizer).rules
        self._first = tokenizer.first_learned
        self._inherited = self._first - self._rules.alphabet_size

    def __len__(self) -> int:
        return min(len(self.sizes), len(self._rules.pairs))

    def columns(self) -> list[Cell]:
        is_parity_aware = "language" in self.steps
        return [
            ("#", self._rank, "00,000" if is_parity_aware else "000,000"),
            ("Pair", self._pair, None),
            ("Chosen by", self._chooser, None)
            if is_parity_aware
            else ("Token", self._result, None),
            ("Count", self._count, "000,000" if is_parity_aware else "00,000,000"),
        ]

    def details(self, step: int) -> Explanation:
        tree = list(self._tree(self._first + step, "", ""))
        sections = [Section([("Made of", None), ("Merge", "000,000")], tree)]
        note = ""
        if "contenders" in self.steps:
            contenders = [each for each in self.steps["contenders"][step] if each["count"]]
            sections.insert(0, self._contest(contenders))
            note = self._verdict(contenders)
        if "language" in self.steps and self.steps["language"][step]:
            note = f"{self._chooser(step)} cost most, so its best pair won. {note}"
        return Explanation(f"Merge {self._rank(step)}: {self._result(step)}", note, sections)

    def _rank(self, step: int) -> str:
        return f"{self._inherited + step + 1:,}"

    def _chooser(self, step: int) -> str:
        return self._languages.get(str(self.steps["language"][step]), "All")

    @cached_property
    def _languages(self) -> dict[str, str]:
        return language_names(set(self.steps["language"].tolist()) - {""})

    def _contest(self, contenders: list[Any]) -> Section:
        is_tied = [each["score"] == contenders[0]["score"] for each in contenders]
        outcomes = ["won", *("tied" if tied else "" for tied in is_tied[1:])]
        rows = [
            (
                f"{self._text(each['left'])} + {self._text(each['right'])}",
                *self._figures(each),
                outcome,
            )
            for each, outcome in zip(contenders, outcomes, strict=True)
        ]
        columns = [("Best pairs", None), *self._figure_columns(), ("", "won ")]
        return Section(columns, rows, np.flatnonzero(is_tied).tolist())

    def _verdict(self, contenders: list[Any]) -> str:
        if len(contenders) < 2 or contenders[1]["score"] != contenders[0]["score"]:
            return ""
        is_by_place = (
            self.tokenizer.record and self.tokenizer.record.settings["ties"] == "first-seen"
        )
        reason = "it comes first in the corpus" if is_by_place else "its ids are the lowest"
        return f"It won a tie, because {reason}."

    def _figure_columns(self) -> list[tuple[str, str | None]]:
        return [("Count", "00,000,000")]

    def _figures(self, contender: Any) -> tuple[str, ...]:
        return (f"{contender['count']:,}",)

    def _tree(self, symbol: int, lead: str, indent: str) -> Iterator[tuple[str, str]]:
        step = symbol - self._rules.alphabet_size
        yield lead + self._text(symbol), f"{step + 1:,}" if step >= 0 else ""
        if step >= 0 and len(indent) < 3 * _DEEPEST_TREE:
            left, right = self._rules.pairs[step].tolist()
            yield from self._tree(left, f"{indent}├ ", f"{indent}│  ")
            yield from self._tree(right, f"{indent}└ ", f"{indent}   ")

    def _text(self, symbol: int) -> str:
        return merged_text(self.tokenizer, self._rules, int(symbol))

    def _pair(self, step: int) -> str:
        return " + ".join(map(self._text, self._rules.pairs[self._inherited + step]))

    def _result(self, step: int) -> str:
        return self._text(self._first + step)

    def _spell(self, steps: Int32s) -> Spelled:
        symbols = self._rules.expand(steps + self._first)
        return self.tokenizer.alphabet.spell(symbols)


class ScoredHistory(MergeHistory):
    """A dagger marks a piece whose last occurrence the merge used up."""

    def columns(self) -> list[Cell]:
        rank, pair, *_ = super().columns()
        if "contenders" not in self.steps:
            return [rank, pair]
        return [
            ("#", rank[1], "00,000"),
            ("Pair († used up)", self._marked_pair, None),
            ("Count (parts)", self._counts, "0000 (0000, 000k)"),
            ("Score", self._score, "0.000000"),
        ]

    def details(self, step: int) -> Explanation:
        details = super().details(step)
        if "part_counts" not in self.steps:
            return details
        left, right = self.steps["part_counts"][step].tolist()
        counts = f"The pair's count is {self._count(step)}; its parts' are {left:,} and {right:,}."
        return Explanation(details.title, f"{counts} {details.note}", details.sections)

    def _marked_pair(self, step: int) -> str:
        parts = zip(self._rules.pairs[step], self.steps["used_up"][step], strict=True)
        return " + ".join(
            self._text(symbol) + "†" * bool(is_used_up) for symbol, is_used_up in parts
        )

    def _counts(self, step: int) -> str:
        left, right = self.steps["part_counts"][step].tolist()
        return f"{_short(self.steps['count'][step])} ({_short(left)}, {_short(right)})"

    def _score(self, step: int) -> str:
        return score_text(self.steps["contenders"][step, 0]["score"])

    def _figure_columns(self) -> list[tuple[str, str | None]]:
        return [("Count", "0,000,000"), ("Score", "0,000,000")]

    def _figures(self, contender: Any) -> tuple[str, ...]:
        return (*super()._figures(contender), score_text(contender["score"]))


class RoundHistory(History):
    @cached_property
    def sizes(self) -> Int64s:
        return self.steps.get("size", np.zeros(0, np.int64))

    def columns(self) -> list[Cell]:
        return [
            ("Round", str, "Round"),
            ("Size", lambda step: f"{self.sizes[step]:,}", "0,000,000"),
            ("Removed", lambda step: f"{self._removed_count(step):,}" if step else "", "Removed"),
            (
                "Such as",
                lambda step: " ".join(self._removed(step)[:6]) if step else "the seeds",
                None,
            ),
        ]

    def details(self, step: int) -> Explanation:
        removed, count = self._removed(step), self._removed_count(step)
        note = f"The log-likelihood after it is {self.steps['log_likelihood'][step]:,.1f}."
        if not step:
            return Explanation("Round 0: the seed pieces", note, [])
        title = (
            "Removed" if len(removed) == count else f"The {len(removed)} most probable it removed"
        )
        section = Section([(title, None)], [(piece,) for piece in removed])
        return Explanation(f"Round {step}: {count:,} pieces removed", note, [section])

    def token_of(self, step: int) -> None:
        return None

    def _removed_count(self, step: int) -> int:
        return int(self.sizes[max(step - 1, 0)] - self.sizes[step])

    def _removed(self, step: int) -> list[str]:
        pieces = filter(None, self.steps["removed"][step].tolist())
        return [shown(Token(Kind.ORDINARY, piece.encode())) for piece in pieces]

    def _spell(self, steps: Int32s) -> Spelled:
        lists = ragged_bytes("\0".join(self.steps["removed"][step].tolist()) for step in steps)
        return Spelled(lists, *np.zeros((2, len(steps)), np.bool))


class Ranking(History):
    def columns(self) -> list[Cell]:
        return [
            ("#", lambda step: f"{step + 1:,}", "000,000"),
            ("Token", self._token, None),
            ("Count", self._count, "00,000,000"),
        ]

    def details(self, step: int) -> Explanation:
        return Explanation(f"Rank {step + 1:,}: {self._token(step)}", "Tokens go by count.", [])

    def _token(self, step: int) -> str:
        return token_text(self.tokenizer, int(self.tokenizer.layout.ordinary[step]))

    def _spell(self, steps: Int32s) -> Spelled:
        return self.tokenizer.spell(self.tokenizer.layout.ordinary[steps])


class ListedMerges(History):
    """Those of a tokenizer that its own library runs."""

    def __init__(self, tokenizer: ForeignTokenizer) -> None:
        super().__init__(tokenizer)
        self._merges = tokenizer.merge_ids

    def columns(self) -> list[Cell]:
        return [
            ("#", lambda step: f"{step + 1:,}", "000,000"),
            ("Pair", lambda step: " + ".join(self._texts(step)[:2]), None),
            ("Token", lambda step: self._texts(step)[2], None),
        ]

    def details(self, step: int) -> Explanation:
        left, right, result = self._texts(step)
        return Explanation(f"Merge {step + 1:,}: {result}", f"It joins {left} and {right}.", [])

    def token_of(self, step: int) -> tuple[Tokenizer, int]:
        return self.tokenizer, int(self._merges[step, 2])

    def _texts(self, step: int) -> list[str]:
        return [token_text(self.tokenizer, token_id) for token_id in self._merges[step].tolist()]

    def _spell(self, steps: Int32s) -> Spelled:
        return self.tokenizer.spell(self._merges[steps, 2])


def _short(count: int) -> str:
    if count >= 10**6:
        return f"{count / 10**6:.1f}M"
    return f"{count // 1000}k" if count >= 10**4 else str(count)


_HISTORIES: dict[str, type[History]] = {
    "bpe": MergeHistory,
    "wordpiece": ScoredHistory,
    "unigram": RoundHistory,
    "baseline": Ranking,
}


def history_of(tokenizer: Tokenizer) -> History:
    if isinstance(tokenizer, ForeignTokenizer):
        return ListedMerges(tokenizer)
    return _HISTORIES[ALGORITHMS[tokenizer.algorithm].family](tokenizer)
