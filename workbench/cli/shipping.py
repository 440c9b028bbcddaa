"""The commands `audit` and `tokenize` get a tokenizer and its text ready for a model."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated, Any

from workbench.analysis.audit.kinds import KINDS
from workbench.base.errors import WorkbenchError, require_choice
from workbench.base.jobs import finish_with_bar
from workbench.base.wording import listed
from workbench.cli import options, output
from workbench.cli.options import flag, named_text, switch
from workbench.reports.table import figure_list
from workbench.training.options import RUN_OPTIONS, TOKENIZE_OPTIONS

_FAIL_ON = f"Exit with 1 if there is any. One of: {', '.join(KINDS)}. Repeatable."


def audit(
    source: options.TokenizerArgument,
    reading: options.ReadingFlags,
    stated: options.StatedFlags,
    paths: options.OptionalFiles = None,
    fail_on: list[str] | None = flag("--fail-on", "FINDING", _FAIL_ON),
    project: Path | None = options.SOURCE_PROJECT,
    as_json: bool = options.JSON,
) -> None:
    """Find the tokens that may harm a model or give something away."""
    from workbench.analysis.audit import findings

    fatal = [require_choice("finding", it.replace("-", "_"), KINDS) for it in fail_on or ()]
    if "unused" in fatal and not paths:
        raise WorkbenchError("To tell which tokens are unused, give some text.")
    opened = options.open_project(project) if project else None
    text = named_text(paths, reading, opened)
    result = finish_with_bar(
        findings.audit(options.named_tokenizer(source, opened, stated)[0], text)
    )
    for files in text.files.values() if text else ():
        output.remark_on_reading(files)
    found = {name: it for name, it in result.findings.items() if it.count}
    notes = [f"{it.kind.title}: {it.kind.why} {it.kind.mend}" for it in found.values()]
    tables = [replace(result.summary(), notes=[*notes, "--json lists every token." * bool(notes)])]
    tables += [replace(result.tokens("secrets"), notes=())] if "secrets" in found else []
    output.show(result.as_json() if as_json else {}, *tables, result.probes, as_json=as_json)
    if failed := [f"{name} ({it.count:,})" for name, it in found.items() if name in fatal]:
        raise WorkbenchError(f"The audit found {listed(failed)}.")


def tokenize(
    source: options.TokenizerArgument,
    paths: options.FilesArgument,
    reading: options.ReadingFlags,
    stated: options.StatedFlags,
    given: Annotated[
        dict[str, Any], options.Flags(TOKENIZE_OPTIONS | {"threads": RUN_OPTIONS["threads"]})
    ],
    path: Path = flag("--output -o", "PATH", "A .npy file, or a .bin of raw ids.", ...),
    overwrite: bool = switch("--overwrite", "Replace the files of an earlier run."),
    project: Path | None = options.SOURCE_PROJECT,
    as_json: bool = options.JSON,
) -> None:
    """Write a corpus's ids to files that a model can be trained on."""
    from workbench.formats import token_files
    from workbench.project.lookup import Text, sources_named

    opened = options.open_project(project) if project else None
    text = Text(sources_named(paths, reading, opened), opened)
    job = token_files.tokenize(
        options.named_tokenizer(source, opened, stated)[0],
        text.once(),
        path,
        overwrite=overwrite,
        inputs=paths,
        **given,
    )
    written = finish_with_bar(job)
    for files in text.files.values():
        output.remark_on_reading(files)
    output.warn(*written.warnings)
    names = {"files": [*map(str, written.files)], "index": str(written.index)}
    figures: dict[str, Any] = asdict(written) | names
    shown: dict[str, Any] = figures | {"files": listed(names["files"], most=3), "warnings": None}
    output.show(figures, figure_list("Tokens", shown), as_json=as_json)
