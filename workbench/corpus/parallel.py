"""Parallel text: a folder with one file for each language, aligned by line."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import as_file, files
from itertools import compress
from pathlib import Path

import regex

from workbench.corpus.languages import find_language
from workbench.corpus.reading import AS_IT_COMES, Reading, unpacked_name
from workbench.corpus.sources import Files, printable
from workbench.errors import WorkbenchError, file_errors
from workbench.jobs import Job, Progress
from workbench.text.blocks import BLOCK_BYTES, DOCUMENT_END, Block, in_parts
from workbench.wording import as_size, counted, listed

MOST_LANGUAGES = 1000
LARGEST_BYTES = 500 * 10**6
USUAL_REFERENCE = "eng_Latn"
SAMPLE_NAME = "Demo sentences"
SAMPLE_NOTICE = "Model-translated, and for demonstration only. Measure on FLORES-200 or the like."

_ASIDE = regex.compile(
    r"\..*|(?:read[ _-]?me|licen[cs]es?|copying|notice|citation|change(?:s|log)|authors|metadata"
    r"|thumbs|desktop)(?:[ ._-].*)?|.*\.(?:md|rst|html?|pdf|ya?ml|py|zip|tar|xml|ids)",
    regex.IGNORECASE,
)


@dataclass(frozen=True)
class ParallelText:
    name: str
    texts: Mapping[str, bytes]
    """By language: its lines as documents, each with its line end."""
    notice: str = ""
    """What a reader of the figures should know."""

    def sentences(self, language: str) -> Iterator[Block]:
        """Without their line ends."""
        return in_parts([Block(self.texts[language].replace(b"\n", b""))], BLOCK_BYTES)

    def documents(self, language: str) -> Iterator[Block]:
        return in_parts([Block(self.texts[language])], BLOCK_BYTES)

    def sentence(self, language: str, line: int) -> str:
        """Lines count from 0, and start over after the last."""
        text = self.texts[language]
        line %= text.count(DOCUMENT_END)
        return text.split(DOCUMENT_END, line + 1)[line].decode().removesuffix("\n")

    def language(self, wanted: str) -> str:
        if (found := find_language(wanted, self.texts)) is None:
            raise WorkbenchError(
                f"“{self.name}” has no one language “{wanted}”. It has {listed(self.texts)}."
            )
        return found

    @property
    def usual_reference(self) -> str:
        """English, or else the first language."""
        english = find_language(USUAL_REFERENCE, self.texts) or find_language("eng", self.texts)
        return english or next(iter(self.texts))


def is_aside(path: Path) -> bool:
    """Whether it only accompanies the languages, as a README does."""
    return _ASIDE.fullmatch(unpacked_name(path).name) is not None


def language_files(folder: Path) -> dict[str, Path]:
    """By stem, or by extension in the style corpus.en, corpus.de."""
    with file_errors("read", folder):
        inside = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
        paths = [path for path in inside if path.is_file() and not is_aside(path)]
        # Beside plain text, a table only describes it.
        plain = [path for path in paths if AS_IT_COMES.type_of(path) == "text"]
        paths = plain if len(plain) > 1 else paths
        if len(paths) < 2:
            folders = [printable(path.name) for path in inside if path.is_dir()]
            raise WorkbenchError(
                f"{folder} needs a file for each of at least two languages, such as eng_Latn.txt."
                + f" Did you mean one of its folders, {listed(folders, most=5)}?" * bool(folders)
            )
    if len(paths) > MOST_LANGUAGES:
        raise WorkbenchError(f"{folder} has over {MOST_LANGUAGES:,} files, which is the limit.")
    names = [unpacked_name(path) for path in paths]
    for keys in ([name.stem for name in names], [name.suffix[1:] for name in names]):
        if len(set(keys)) == len(keys) and all(keys):
            return dict(zip(map(printable, keys), paths, strict=True))
    ((stem, _),) = Counter(name.stem for name in names).most_common(1)
    twins = [printable(path.name) for path in paths if unpacked_name(path).stem == stem]
    raise WorkbenchError(
        f"The names in {folder} do not tell the languages apart: it has {listed(twins)}. Keep one "
        "file for each language there, named like eng_Latn.txt or like corpus.en."
    )


def read_parallel(folder: Path, encoding: str = "utf-8") -> Job[ParallelText]:
    paths, reading = language_files(folder), Reading(encoding=encoding)
    lines, size = {}, 0
    for done, (language, path) in enumerate(paths.items()):
        parts = []
        for block in Files(path, reading).parts():
            parts.append(block.data)
            if (size := size + len(block.data)) > LARGEST_BYTES:
                raise WorkbenchError(
                    f"{folder} has over {as_size(LARGEST_BYTES)} of text. A few thousand lines of "
                    "each language are enough."
                )
            yield Progress("Reading the languages", done / len(paths))
        lines[language] = _lines_of(b"".join(parts))
    aligned = _aligned(lines, {key: printable(path.name) for key, path in paths.items()})
    texts = {key: (b"\n" + DOCUMENT_END).join([*own, b""]) for key, own in aligned.items()}
    return ParallelText(printable(folder.resolve().name) or "Parallel text", texts, _gaps(aligned))


def read_sample() -> Job[ParallelText]:
    with as_file(files("workbench.resources") / "parallel") as folder:
        sample = yield from read_parallel(folder)
    return ParallelText(SAMPLE_NAME, sample.texts, SAMPLE_NOTICE)


def _lines_of(data: bytes) -> list[bytes]:
    """Or cells, each made one line. Blank ones are empty, and left out at the end."""
    joined = data.replace(b"\n" + DOCUMENT_END, DOCUMENT_END).replace(b"\n", b" ")
    lines = [line if line.strip() else b"" for line in joined.split(DOCUMENT_END)]
    while lines and not lines[-1]:
        lines.pop()
    return lines


def _aligned(lines: dict[str, list[bytes]], names: dict[str, str]) -> dict[str, list[bytes]]:
    """A blank line stands for a translation if the files then align; otherwise it is layout."""
    if not any(lines.values()):
        raise WorkbenchError(f"There is no text in {listed(names.values(), most=3)}.")
    if len({len(own) for own in lines.values()}) == 1:
        has_text = [any(row) for row in zip(*lines.values(), strict=True)]
        return {key: list(compress(own, has_text)) for key, own in lines.items()}
    lines = {key: list(filter(None, own)) for key, own in lines.items()}
    ((usual, files_with_it),) = Counter(map(len, filter(None, lines.values()))).most_common(1)
    if odd := [f"{names[key]} has {len(own):,}" for key, own in lines.items() if len(own) != usual]:
        first = next(names[key] for key, own in lines.items() if len(own) == usual)
        others = f"{first} has" if files_with_it == 1 else f"{files_with_it:,} files have"
        raise WorkbenchError(
            f"The files are not aligned: {others} {counted(usual, 'line')}, but {listed(odd)}. "
            "Each line must be the same sentence in every file."
        )
    return lines


def _gaps(lines: Mapping[str, Sequence[bytes]]) -> str:
    gaps = [f"{key} ({blank:,})" for key, own in lines.items() if (blank := own.count(b""))]
    return f"Some lines are blank in {listed(gaps, most=5)}, which lowers the cost." * bool(gaps)
