"""The commands `trim` and `edit` make a new tokenizer from another."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import asdict, dataclass, replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer.core import TyperCommand

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job, finish_with_bar
from workbench.cli import options, output
from workbench.cli.formats import FORMAT, export_and_report, target_of
from workbench.cli.options import flag, named_text
from workbench.reports.table import figure_list
from workbench.training.options import EDIT_OPTIONS

if TYPE_CHECKING:
    from workbench.editing.changes import Adapted
    from workbench.project.project import Project
    from workbench.tokenizer.tokenizer import Tokenizer

_OUTPUT = flag("--output -o", "DIR", "Export here, with id_map.json.")
_CHECK_ON = flag("--check-on", "FILE", "Report what changes in this file or corpus. Repeatable.")
_PROJECT = flag(
    "--project", "P", "Look for names here too, and store the result; created if need be."
)
_SIZE = "The size to reach. Default: remove only what the text never needs."
_TWO_NAMES = "--rename takes the old name and the new one: --rename OLD NEW."
_RENAME = "Give a token another name, and keep its id. This claims a reserved one. Repeatable."


class EditCommand(TyperCommand):
    """Typer has no repeatable flag with two values, so each value gets the flag to itself."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        words, spread = iter(args), []
        for word in words:
            if word.startswith("--rename="):
                raise WorkbenchError(_TWO_NAMES)
            if word != "--rename":
                spread.append(word)
            elif len(names := [*islice(words, 2)]) == 2:
                spread += [f"--rename={name}" for name in names]
            else:
                raise WorkbenchError(_TWO_NAMES)
        return super().parse_args(ctx, spread)


def trim(
    source: options.TokenizerArgument,
    reading: options.ReadingFlags,
    stated: options.StatedFlags,
    paths: options.OptionalFiles = None,
    vocab_size: int | None = flag("--vocab-size", "N", _SIZE),
    check_on: list[str] | None = _CHECK_ON,
    typed: str | None = _OUTPUT,
    format_name: str | None = FORMAT,
    overwrite: bool = options.OVERWRITE,
    allow_differences: bool = options.DIFFERENCES,
    project: Path | None = _PROJECT,
    name: str | None = options.NAME,
    as_json: bool = options.JSON,
) -> None:
    """Remove the tokens that a corpus needs least."""
    from workbench.project import adapting

    def job(tokenizer: "Tokenizer", called: str, opened: "Project | None") -> "Job[Adapted]":
        text, check = (named_text(it, reading, opened) for it in (paths, check_on))
        adapted = yield from adapting.trim(tokenizer, called, text, vocab_size, check)
        for files in (files for it in (text, check) if it for files in it.files.values()):
            output.remark_on_reading(files)
        return adapted

    target = _Target(typed, format_name, overwrite, allow_differences, project, name, as_json)
    target.follow(source, stated, job, "trimmed")


def edit(
    source: options.TokenizerArgument,
    given: Annotated[dict[str, Any], options.Flags(EDIT_OPTIONS)],
    stated: options.StatedFlags,
    rename: list[str] | None = flag("--rename", "OLD NEW", _RENAME),
    check_on: list[str] | None = _CHECK_ON,
    typed: str | None = _OUTPUT,
    format_name: str | None = FORMAT,
    overwrite: bool = options.OVERWRITE,
    allow_differences: bool = options.DIFFERENCES,
    project: Path | None = _PROJECT,
    name: str | None = options.NAME,
    as_json: bool = options.JSON,
) -> None:
    """Add, remove and rename tokens, or change what a model is told about them."""
    from workbench.corpus.reading import DEFAULT_READING
    from workbench.project import adapting
    from workbench.tokenizer import chat

    pairs = [*zip(rename[::2], rename[1::2], strict=True)] if rename else None

    def job(tokenizer: "Tokenizer", called: str, opened: "Project | None") -> "Job[Adapted]":
        check = named_text(check_on, DEFAULT_READING, opened)
        adapted = yield from adapting.edit(tokenizer, called, given | {"rename": pairs}, check)
        spec = adapted.tokenizer.spec
        for template in chat.templates_of(spec) if "chat_template" in given else ():
            output.remark_on_chat(chat.preview(template, spec.roles.start, spec.roles.end))
        return adapted

    target = _Target(typed, format_name, overwrite, allow_differences, project, name, as_json)
    target.follow(source, stated, job, "edited")


@dataclass(frozen=True)
class _Target:
    """Where an adapted tokenizer is to go."""

    typed: str | None
    format_name: str | None
    overwrite: bool
    allow_differences: bool
    project: Path | None
    name: str | None
    as_json: bool

    def follow(
        self,
        source: str,
        stated: dict[str, Any],
        adapt: Callable[["Tokenizer", str, "Project | None"], "Job[Adapted]"],
        done: str,
    ) -> None:
        """Refuse early what would fail later, and then adapt, store, print and export."""
        from workbench.formats.exporting import check_target

        options.require_project(self.project, name=self.name)
        if self.format_name and self.typed is None:
            raise WorkbenchError("A format is for an export, so it needs -o DIR.")
        files = None if self.typed is None else target_of(self.typed, self.format_name)
        with options.target_project(self.project) if self.project else nullcontext() as opened:
            parent, called = options.named_tokenizer(source, opened, stated)
            if opened:
                opened.require_writable(self.name)
            if files:
                check_target(*files, overwrite=self.overwrite, inputs=parent.source_files)
            tokenizer, changes = finish_with_bar(adapt(parent, called, opened))
            stored = (
                opened.store_all({self.name or f"{called}, {done}": tokenizer}) if opened else []
            )
        shown = {"experiment": stored[0].name if stored else None, "old_size": parent.vocab_size}
        figures = {"vocab_size": tokenizer.vocab_size, "parent": called, "origin": tokenizer.origin}
        table = figure_list("Result", shown | {"size": tokenizer.vocab_size})
        output.show(
            shown | figures | {"changes": [*map(asdict, changes)]},
            replace(table, notes=[tokenizer.origin]),
            as_json=self.as_json,
        )
        if files:
            choices = {"overwrite": self.overwrite, "allow_differences": self.allow_differences}
            report = export_and_report(tokenizer, files[0], files[1], **choices)
            (output.remark if self.as_json else print)(report)
        elif not stored:
            output.remark("Nothing was saved: add -o DIR or --project P to keep the tokenizer.")
