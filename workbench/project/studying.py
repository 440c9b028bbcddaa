"""The front ends study a corpus, and remove its duplicates, through these jobs."""

from collections.abc import Iterable

from workbench.analysis.corpus.concordance import ORDERS, Concordance, find_occurrences
from workbench.analysis.corpus.contrast import Side
from workbench.analysis.corpus.duplicates import Duplicates
from workbench.analysis.corpus.profile import analyse
from workbench.analysis.corpus.queries import Search
from workbench.base.arguments import require_row_count
from workbench.base.errors import require_choice
from workbench.base.jobs import Job
from workbench.project.items import Corpus
from workbench.project.lookup import Text
from workbench.project.project import Project
from workbench.text.blocks import Block
from workbench.tokenizer.tokenizer import Tokenizer


def side_of(text: Text) -> Job[Side]:
    """Analyse a text, so that it can be studied."""
    return Side(text.name, (yield from analyse(text)), text.__iter__)


def concordance(
    blocks: Iterable[Block], search: Search, tokenizer: Tokenizer | None, order: str, top: int
) -> Job[Concordance]:
    """Count what a search finds, and list the first `top` occurrences in an order."""
    require_choice("order", order, ORDERS)
    require_row_count(top)
    query = yield from search.query(tokenizer)
    return (yield from find_occurrences(blocks, query, top)).sorted_by(order.lower())


def add_without(
    project: Project,
    found: Duplicates,
    blocks: Iterable[Block],
    source: str,
    name: str | None = None,
) -> Job[Corpus]:
    """Store the text that is called `source` without its duplicates."""
    return project.add_corpus(
        found.without(blocks),
        name or f"{source} without duplicates",
        name_is_given=name is not None,
        origin=lambda: f"“{source}” without its duplicates. {found.summary}",
    )
