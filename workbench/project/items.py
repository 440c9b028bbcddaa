"""A project lists corpora, parallel sets and experiments, which are found by name or hash."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import ClassVar, TypeVar

from workbench.base.arguments import require_type
from workbench.base.errors import WorkbenchError
from workbench.base.wording import listed
from workbench.tokenizer.record import Role, Source

SUFFIX = ".tokproj"


class DeletedError(WorkbenchError):
    """This error says that an item is no longer in the project."""

    def __init__(self, name: str) -> None:
        super().__init__(f"“{name}” has been deleted from the project meanwhile.")


class UnusableProjectError(WorkbenchError):
    """This error says that the project's file cannot be used, whatever was asked of it."""

    def __init__(self, path: Path, cause: object) -> None:
        super().__init__(f"Cannot use the project {path}: {cause}.")
        self.cause = cause


@dataclass(frozen=True, eq=False, kw_only=True)
class Corpus(Source):
    """A corpus is a project's text. It stays equal to itself if renamed, annotated or weighted."""

    kind: ClassVar[str] = "corpus"
    documents: int
    words: int
    passages: int = field(repr=False)
    origin: str = field(repr=False)
    note: str = field(repr=False)
    id: int = field(repr=False)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Corpus) and (self.id, self.sha256) == (other.id, other.sha256)

    def __hash__(self) -> int:
        return hash(self.sha256)

    @property
    def is_read_as_sentences(self) -> bool:
        """Whether its line ends are left out when it is read, as those of parallel text are."""
        is_parallel = self.parallel_set is not None and not self.with_line_ends
        return is_parallel or self.role == Role.DEVELOPMENT

    def used_as(self, source: Source) -> "Corpus":
        """Return this corpus with the weight, language, role and so on that `source` has."""
        uses = {
            it: getattr(source, it)
            for it in ("weight", "share", "role", "held_out", "with_line_ends")
        }
        return replace(self, language=source.language or self.language, **uses)


@dataclass(frozen=True)
class ParallelSet:
    """A parallel set joins corpora that are the same lines in several languages into one item."""

    kind: ClassVar[str] = "set"
    members: tuple[Corpus, ...]

    @property
    def name(self) -> str:
        """The name that its corpora have for it."""
        return str(self.members[0].parallel_set)

    @property
    def note(self) -> str:
        """The distinct notes of its corpora."""
        return " ".join(dict.fromkeys(corpus.note for corpus in self.members if corpus.note))


@dataclass(frozen=True)
class Experiment:
    """An experiment is a stored tokenizer. It stays equal to itself if renamed or annotated."""

    kind: ClassVar[str] = "experiment"
    name: str = field(compare=False)
    algorithm: str
    vocab_size: int
    bytes_per_token: float | None
    """The compression of the held-out text, or of the training text if none was held out."""
    flag: str = field(repr=False)
    """The sign that goes with that figure."""
    held_out_share: float | None = field(repr=False)
    created: str
    program_version: str = field(repr=False)
    note: str = field(repr=False, compare=False)
    tags: Sequence[str] = field(repr=False, compare=False)
    sources: tuple[Source, ...] = field(repr=False, compare=False)
    """What it was made from. Those that the project has are of the class `Corpus`."""
    id: int = field(repr=False)
    parent: str | None = field(default=None, repr=False, compare=False)
    """The name of the tokenizer from which it was extended, trimmed or edited."""
    parent_id: int | None = field(default=None, repr=False)
    """That tokenizer's id, if it was an experiment of this project."""

    @property
    def corpora(self) -> tuple[Corpus, ...]:
        """What it was trained on, or nothing if the project lacks any of that."""
        sources = [source for source in self.sources if source.role == Role.TRAINING]
        present = tuple(source for source in sources if isinstance(source, Corpus))
        return present if len(present) == len(sources) else ()


Item = Corpus | ParallelSet | Experiment
KINDS = (Corpus.kind, ParallelSet.kind, Experiment.kind)
Named = TypeVar("Named", bound=Item)


def find(
    name: str,
    items: Sequence[Named],
    what: str,
    place: str = "project",
    trash: Callable[[], Iterable[Item]] = tuple,
) -> Named:
    """Return the last item of this name, and refuse a name that several kinds of item have."""
    require_type("name", name, str)
    found = {item.kind: item for item in items if item.name == name}
    if len(found) > 1:
        raise WorkbenchError(
            f"In the {place}, “{name}” names more than one kind of item: {listed(found)}. Say "
            f'which with --kind {min(found)}, or in Python with kind="{min(found)}".'
        )
    if not found:
        known = listed([f"“{item.name}”" for item in items]) or "none"
        is_deleted = any((it.kind, it.name) == (what, name) for it in trash())
        advice = "Restore it from the trash." if is_deleted else f"It has {known}."
        raise WorkbenchError(f"The {place} has no {what} “{name}”. {advice}")
    return found.popitem()[1]


def sets_among(corpora: Iterable[Corpus]) -> dict[str, ParallelSet]:
    """Return the parallel sets by name. A set's last language is an ordinary corpus."""
    sets = defaultdict(list)
    for corpus in corpora:
        if corpus.parallel_set is not None:
            sets[corpus.parallel_set].append(corpus)
    return {name: ParallelSet(tuple(its)) for name, its in sets.items() if len(its) > 1}


def find_set(corpora: Iterable[Corpus], name: str) -> ParallelSet:
    """Return the parallel set of a name that could also have been a folder's."""
    if name not in (sets := sets_among(corpora)):
        known = listed([f"“{each}”" for each in sets]) or "none"
        raise WorkbenchError(
            f"“{name}” is neither a folder nor a parallel set of the project, which has {known}."
        )
    return sets[name]


def with_text_of(source: Source, corpora: Iterable[Corpus]) -> Corpus | None:
    """Return the corpus that has the source's hash, and if several do, the one of its name."""
    alike = (corpus for corpus in corpora if corpus.sha256 == source.sha256)
    return max(alike, key=lambda corpus: corpus.name == source.name, default=None)


def corpora_for(source: Source, corpora: Sequence[Corpus]) -> list[Corpus]:
    """Return what a plan's source stands for: by its hash if it has one, or else by its name."""
    if source.sha256:
        if (corpus := with_text_of(source, corpora)) is None:
            raise WorkbenchError(
                f"The project lacks the text that the plan calls “{source.name}”. Add that text, "
                "or remove the key sha256 from the plan to use whichever corpus has this name."
            )
        return [corpus.used_as(source)]
    is_corpus = any(corpus.name == source.name for corpus in corpora)
    if not is_corpus and (source.role == Role.DEVELOPMENT or source.name in sets_among(corpora)):
        return [member.used_as(source) for member in find_set(corpora, source.name).members]
    return [find(source.name, corpora, "corpus").used_as(source)]


def details_of(row: Corpus | Experiment) -> dict[str, object]:
    """Return the fields that a user can edit, which are those that Undo restores."""
    editable = ("name", "note", "tags", "parallel_set")
    return {it: getattr(row, it) for it in editable if hasattr(row, it)}
