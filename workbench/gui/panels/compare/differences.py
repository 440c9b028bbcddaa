"""Two tokenizers side by side: their settings, their tokens, and their splits of words."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from workbench.analysis.vocabulary.differences import (
    FREQUENT_WORDS,
    disagreements,
    overlap_of,
    settings_of,
)
from workbench.base.jobs import Job, Progress
from workbench.base.wording import counted
from workbench.gui.panels.compare.page import Choice, Page, heading_for
from workbench.gui.state.workspace import Workspace
from workbench.gui.widgets.table_model import Column
from workbench.gui.widgets.tables import Table
from workbench.project.corpora import training_text
from workbench.project.entrants import Entrant
from workbench.project.operations import affordable_blocks
from workbench.tokenizer.display import BETWEEN, token_text
from workbench.tokenizer.tokenizer import Tokenizer


class Listing(NamedTuple):
    columns: Sequence[Column]
    rows: int
    note: str


class PairPage(Page):
    takes_pair = True
    title = ""

    def __init__(self, workspace: Workspace, choice: Callable[[], Choice]) -> None:
        super().__init__(workspace, choice)
        self.subject = self.table = Table(self.title, [])
        self.table.rows.describe = self._describe
        self.lay_out(self.table)

    def show_result(self, result: Listing | None) -> None:
        self.table.set_columns(result.columns if result else [])
        if result:
            self.table.show_rows(result.rows)
            self.note.setText(result.note)

    def _describe(self, row: int) -> str:
        return "\n".join(column.text(row) for column in self.table.rows.columns)


class SettingsPage(PairPage):
    title, needs_corpus = "Settings that differ", False

    def measure(self, choice: Choice) -> Job[Listing]:
        assert choice.pair is not None
        yield Progress("Loading")
        first, second = map(_settings, choice.pair)
        names = [name for name in first | second if first.get(name) != second.get(name)]

        def column(entrant: Entrant, settings: dict[str, str]) -> Column:
            return Column(heading_for(entrant.name), lambda at: settings.get(names[at], "–"))

        columns = [Column("Setting", names.__getitem__), *map(column, choice.pair, (first, second))]
        same = counted(len(first | second) - len(names), "setting")
        note = f"They agree on {same}. A dash means that it does not apply, or is not known."
        return Listing(columns, len(names), note)


def _settings(entrant: Entrant) -> dict[str, str]:
    corpora = training_text(entrant.sources)
    return ({"Corpora": corpora} if corpora else {}) | settings_of(entrant.load())


class TokensPage(PairPage):
    title, needs_corpus = "Shared and unique tokens", False

    def measure(self, choice: Choice) -> Job[Listing]:
        assert choice.pair is not None
        first, second = choice.pair
        overlap = yield from overlap_of(first.load(), second.load())

        def column(title: str, tokenizer: Tokenizer, ids: list[int]) -> Column:
            heading = f"{heading_for(title)}\n({len(ids):,})"
            return Column(
                heading, lambda at: token_text(tokenizer, ids[at]) if at < len(ids) else ""
            )

        columns = [
            column(f"Only in {first.name}", first.load(), overlap.only_first),
            column("Shared", first.load(), overlap.shared),
            column(f"Only in {second.name}", second.load(), overlap.only_second),
        ]
        note = (
            "Each list is in the order of the ids. Tokens match by their text and place in a word: "
            "WordPiece's “the” is the others' “·the”, and its “##s” is their “s”."
        )
        return Listing(columns, max(map(len, overlap)), note)


class WordsPage(PairPage):
    title = "Words split differently"

    def measure(self, choice: Choice) -> Job[Listing]:
        assert choice.pair is not None
        assert choice.corpus is not None
        first, second = choice.pair
        blocks = affordable_blocks(first.database, [choice.corpus])
        found = yield from disagreements(first.load(), second.load(), blocks)

        def column(entrant: Entrant, splits: list[list[int]]) -> Column:
            def text(at: int) -> str:
                return BETWEEN.join(token_text(entrant.load(), token) for token in splits[at])

            return Column(heading_for(entrant.name), text)

        columns = [
            Column("Word", lambda at: found[at].word, "x" * 16, alignment="left"),
            Column("Count", lambda at: f"{found[at].times:,}", "000,000"),
            column(first, [each.first for each in found]),
            column(second, [each.second for each in found]),
        ]
        note = (
            f"Of up to {FREQUENT_WORDS:,} most frequent words in “{choice.corpus.name}”, they "
            f"split {len(found):,} differently. Those with the most differing cuts come first."
        )
        return Listing(columns, len(found), note)
