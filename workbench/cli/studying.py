"""The commands `concordance`, `deduplicate` and `lesson` look into a text."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from workbench.base.errors import WorkbenchError, require_new_file
from workbench.base.jobs import finish_with_bar
from workbench.cli import options, output
from workbench.cli.options import flag, switch

_TEXT = "What to find. If it starts with a dash, give the options first, and then -- before it."
_LESSONS = "bpe, byte-bpe, sentencepiece-bpe, wordpiece, unigram or units."
_WORDS = (
    "Some words, words with counts such as “low 5, lower 2”, or the name of a .txt file. "
    "Default: the lesson's own."
)


def concordance(
    text: Annotated[str, Argument(metavar="TEXT", help=_TEXT)],
    paths: options.FilesArgument,
    reading: options.ReadingFlags,
    is_regex: bool = switch("--regex", "TEXT is a regular expression, matched line by line."),
    ignore_case: bool = switch("--ignore-case", "Match in any letter case."),
    whole_word: bool = switch("--whole-word", "Match only where no letter or digit adjoins."),
    source: str | None = flag(
        "--tokenizer", "TOKENIZER", "Find this tokenizer's tokens that match TEXT."
    ),
    order: str = flag(
        "--sort", "ORDER", "corpus, or by the context on the left or right.", "corpus"
    ),
    top: int = flag("--top", "N", "List and sort only this many occurrences.", 100, min=0),
    targets: list[Path] | None = options.REPORTS,
    overwrite: bool = options.REPLACE,
    project: Path | None = flag("--project", "P", "The project that has the corpus or experiment."),
    as_json: bool = options.JSON,
) -> None:
    """Count a word, a pattern or a token in a corpus, and show it in context."""
    from workbench.analysis.corpus.concordance import Concordance
    from workbench.analysis.corpus.queries import Search
    from workbench.project import studying
    from workbench.project.lookup import Text, sources_named

    output.require_reports(targets, paths, overwrite, Concordance.suffixes)
    opened = options.open_project(project) if project else None
    corpus = Text(sources_named(paths, reading, opened), opened)
    tokenizer = options.named_tokenizer(source, opened, {})[0] if source else None
    search = Search(text, is_regex, ignore_case, whole_word)
    found = finish_with_bar(studying.concordance(corpus.once(), search, tokenizer, order, top))
    for files in corpus.files.values():
        output.remark_on_reading(files)
    for target in targets or ():
        found.save(target, overwrite=overwrite)
    figures = {"count": found.count, "occurrences": [it._asdict() for it in found.occurrences]}
    output.show(figures, *found.document().tables(), as_json=as_json)


def deduplicate(
    paths: options.FilesArgument,
    reading: options.ReadingFlags,
    target: Path | None = flag("-o --output", "FILE", "A .txt file, or a .jsonl of documents."),
    overwrite: bool = options.REPLACE,
    project: Path | None = options.TARGET_PROJECT,
    name: str | None = options.NAME,
    as_json: bool = options.JSON,
) -> None:
    """Make a corpus without the lines that repeat an earlier one, exactly or nearly."""
    from workbench.analysis.corpus.duplicates import find_duplicates
    from workbench.corpus.writing import require_corpus_name, write_corpus
    from workbench.project.lookup import Text, sources_named
    from workbench.project.studying import add_without

    options.require_project(project, name=name)
    if not (target or project):
        raise WorkbenchError("Say where the result goes: -o FILE, or --project P.")
    if target:
        require_corpus_name(target)
        require_new_file(target, paths, overwrite)
    opened = options.open_project(project) if project and project.exists() else None
    text = Text(sources_named(paths, reading, opened), opened)
    found = finish_with_bar(find_duplicates(text.__iter__, top=0))
    for files in text.files.values():
        output.remark_on_reading(files)
    figures: dict[str, object] = {**found.figures}
    if project:
        with options.target_project(project) as kept:
            job = add_without(kept, found, text, text.name, name)
            figures["name"] = finish_with_bar(job).name
    if target:
        finish_with_bar(write_corpus(found.without(text), target))
    if as_json:
        output.show(figures, as_json=True)
        return
    print(found.summary)
    if project:
        print(f"The project has the text without them as “{figures['name']}”.")
    if target:
        print(f"The text without them is in {target}. It has no other columns or fields.")


def lesson(
    name: Annotated[str, Argument(metavar="LESSON", help=_LESSONS)],
    words: Annotated[list[str] | None, Argument(metavar="WORD", help=_WORDS)] = None,
    word: str | None = flag("--word", "TEXT", "The new word to encode. Default: a made-up one."),
    targets: list[Path] | None = flag("-o --output", "FILE", "The handout, as .html."),
    overwrite: bool = options.REPLACE,
    as_json: bool = options.JSON,
) -> None:
    """Train on a few words and encode a new one, step by step."""
    from workbench.analysis.lessons import Walkthrough, text_in, walk_through
    from workbench.corpus.sources import Files

    output.require_reports(targets, (), overwrite, Walkthrough.suffixes)
    text = " ".join(words) if words else None
    if text and text.lower().endswith(".txt"):
        text = text_in(Files([text]))
    given = finish_with_bar(walk_through(name, text, word))
    for target in targets or ():
        given.save(target, overwrite=overwrite)
    if as_json:
        output.show({"word": given.word, "steps": given.steps}, as_json=True)
    else:
        print(given)
