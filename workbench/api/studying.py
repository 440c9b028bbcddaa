"""These public functions study a corpus, and give a lesson. docs/reference.md has their options."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from workbench.analysis.corpus.concordance import MOST_LISTED, Concordance
from workbench.analysis.corpus.duplicates import find_duplicates
from workbench.analysis.corpus.queries import Search
from workbench.analysis.corpus.study import Questions, Study
from workbench.analysis.lessons import Walkthrough, walk_through
from workbench.api.arguments import (
    Paths,
    corpus_of,
    losses,
    reading_of,
    text_of,
    warn,
    with_keywords,
    with_name,
)
from workbench.base.errors import WorkbenchError, require_new_file
from workbench.base.jobs import finish_with_bar
from workbench.corpus.reading import Reading
from workbench.corpus.sources import StrPath
from workbench.corpus.writing import require_corpus_name, write_corpus
from workbench.project import studying
from workbench.project.compare_request import Given
from workbench.project.lookup import Text
from workbench.project.planning import paths_in
from workbench.training.options import READING_OPTIONS


@with_keywords(READING_OPTIONS)
def study(
    files: Paths | None = None,
    *,
    texts: Iterable[str] | None = None,
    against: Paths | None = None,
    vocab_size: int | None = None,
    ngrams: int | None = None,
    tokenizer: Given | None = None,
    duplicates: bool = False,
    top: int = 10,
    progress: bool = True,
    **reading: Any,
) -> Study:
    """Analyse files or `texts`, compare them with others, and list n-grams and duplicates.

    >>> study(texts=["to be or not to be"], ngrams=2, top=1).as_dict()["ngrams"]
    [{'ngram': 'to be', 'count': 2}]
    """
    how = reading_of(reading, has_files=texts is None or against is not None)
    own, other = _required(files, texts, how), text_of(against, None, how)
    loaded = None if tokenizer is None else with_name(tokenizer, progress)[0]
    questions = Questions(top, bool(other), vocab_size, ngrams, loaded, duplicates)
    first = finish_with_bar(studying.side_of(own), show=progress)
    second = finish_with_bar(studying.side_of(other), show=progress) if other else None
    warn(*(loss for it in (own, other) if it for loss in losses(it)))
    return finish_with_bar(questions.answered(first, second), show=progress)


@with_keywords(READING_OPTIONS)
def concordance(
    text: str,
    files: Paths | None = None,
    *,
    texts: Iterable[str] | None = None,
    regex: bool = False,
    ignore_case: bool = False,
    whole_word: bool = False,
    tokenizer: Given | None = None,
    sort: str = "corpus",
    top: int = MOST_LISTED,
    progress: bool = True,
    **reading: Any,
) -> Concordance:
    """Count a text, or a tokenizer's tokens that match it, and list the first `top` in context.

    >>> found = concordance("BE", texts=["to be or not to be"], ignore_case=True)
    >>> found.count, found.occurrences[0].after
    (2, ' or not to be')
    """
    corpus = corpus_of(files, texts, reading_of(reading, has_files=texts is None))
    loaded = None if tokenizer is None else with_name(tokenizer, progress)[0]
    job = studying.concordance(
        corpus, Search(text, regex, ignore_case, whole_word), loaded, sort, top
    )
    return finish_with_bar(job, show=progress)


@with_keywords(READING_OPTIONS)
def deduplicate(
    files: Paths | None = None,
    output: StrPath | None = None,
    *,
    texts: Iterable[str] | None = None,
    overwrite: bool = False,
    progress: bool = True,
    **reading: Any,
) -> dict[str, int]:
    """Write files or `texts` to a .txt or .jsonl file without their duplicates, and count those."""
    if output is None:
        raise WorkbenchError("Give the output, a name that ends in .txt or .jsonl.")
    files = None if files is None else paths_in(files)
    require_corpus_name(Path(output))
    require_new_file(Path(output), files or (), overwrite)
    text = _required(files, texts, reading_of(reading, has_files=texts is None))
    found = finish_with_bar(find_duplicates(text.__iter__, top=0), show=progress)
    finish_with_bar(write_corpus(found.without(text), Path(output)), show=progress)
    warn(*losses(text))
    return found.figures


def lesson(name: str, text: str | None = None, *, word: str | None = None) -> Walkthrough:
    """Train on a few words and encode a new one, step by step. `save` writes the handout.

    >>> lesson("bpe", "banana bandana").steps[0]["caption"].split(":")[0]
    'a + n is the most frequent pair'
    """
    return finish_with_bar(walk_through(name, text, word), show=False)


def _required(files: Paths | None, texts: Iterable[str] | None, reading: Reading) -> Text:
    if (text := text_of(files, texts, reading)) is None:
        raise WorkbenchError("Give either files or texts.")
    return text
