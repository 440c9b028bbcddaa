"""A plan file is TOML. Its keys are the options of `train`, and its paths start beside it."""

import glob
import os
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from workbench.base.errors import (
    WorkbenchError,
    file_errors,
    require_no_project,
    require_replaceable,
)
from workbench.base.staging import move_into_place, staging_in
from workbench.corpus.decoding import check_encoding
from workbench.corpus.reading import Reading
from workbench.corpus.sampling import Sampling
from workbench.corpus.sources import Files
from workbench.families.catalogue import ALGORITHMS
from workbench.families.extension import OWN_OPTIONS
from workbench.families.options import Option, read_rows
from workbench.formats.source import read_text
from workbench.project.items import SUFFIX
from workbench.text.blocks import check_weight, to_utf8
from workbench.tokenizer.record import Role, Source
from workbench.training.inputs import anchored
from workbench.training.options import PLAN_OPTIONS, READING_OPTIONS, options_of, reading_from
from workbench.training.plan import PLAN_VERSION, Plan, Reference

_HEADING = "A plan for `workbench train --config`. Paths start from this file's folder."
_SOURCE_KEYS = READING_OPTIONS | read_rows("source")
_KEYS = PLAN_OPTIONS | READING_OPTIONS | {"files": _SOURCE_KEYS["files"]}
del _KEYS["extends"]
_PATHS = ("extend", "seed_from", "check_on", "parity", "chat_template")


def read_plan(path: Path) -> tuple[list[Source], dict[str, Any]]:
    """Return a plan file's sources and options. A refusal names the line or the key at fault."""
    text = read_text(path)
    try:
        document = tomllib.loads(text)
        if (version := document.pop("version", PLAN_VERSION)) != PLAN_VERSION:
            raise WorkbenchError(
                f"The key “version” is {version!r}, and this program reads version {PLAN_VERSION}."
                + " Upgrade the program." * (isinstance(version, int) and version > PLAN_VERSION)
            )
        tables = document.pop("sources", [])
        if not (isinstance(tables, list) and all(isinstance(it, dict) for it in tables)):
            raise WorkbenchError("The key “sources” must be tables, each under [[sources]].")
        options = _checked(document, _KEYS, "")
        tables += [{"files": options.pop("files")}] if "files" in options else []
        sources = [
            _source(table, f" of source {number}", reading_from(options), path.parent)
            for number, table in enumerate(tables, start=1)
        ]
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise WorkbenchError(f"{path} is not valid TOML: {error}.") from error
    except WorkbenchError as error:
        raise WorkbenchError(f"{path}: {error}") from error
    for key in options.keys() & _PATHS:
        # Anything else is a name in the project or on the Hub.
        if options[key] and (
            options[key].startswith(".") or os.path.lexists(path.parent / options[key])
        ):
            options[key] = path.parent / options[key]
    return sources, {key: value for key, value in options.items() if key not in READING_OPTIONS}


def _checked(table: dict[str, Any], rows: Mapping[str, Option], where: str) -> dict[str, Any]:
    for key, value in table.items():
        if key not in rows:
            hints = [f" Did you mean “{it}”?" for it in get_close_matches(key, rows, 1)]
            hint = " Move it above the first [[sources]]." if key in _KEYS else "".join(hints)
            raise WorkbenchError(f"There is no key “{key}”{where}.{hint}")
        try:
            table[key] = _value(rows[key], value)
        except WorkbenchError as error:
            raise WorkbenchError(f"The key “{key}”{where} has a bad value. {error}") from error
    return table


def _value(row: Option, value: Any) -> Any:
    if row.name == "weight":
        check_weight(value)
    if row.name == "sample":
        value = str(value)
        Sampling.from_options(value, None)
    if row.name == "encoding":
        check_encoding(str(value))
    if row.kind is tuple:
        items = value if isinstance(value, list | tuple) else [value]
        value = [str(it) if row.name == "column" else it for it in items]
        if not all(isinstance(it, str) and (row.name != "files" or "\0" not in it) for it in value):
            raise WorkbenchError("It must be a list of texts in quotes.")
    # This must not become `None`, or it could not turn a preset's choice off.
    return value if (checked := row.check(value)) is None else checked


def _source(table: dict[str, Any], where: str, usual: Reading, folder: Path) -> Source:
    table = _checked(table, _SOURCE_KEYS, where)
    if bool(table.get("files")) == bool(table.get("corpus")):
        raise WorkbenchError(f"Give either the key “files” or the key “corpus”{where}.")
    role = Role(table.get("role", Role.TRAINING))
    uses = table.keys() & {"sha256", "weight", "share", "language", "with_line_ends"}
    return Source(
        table.get("corpus", ""),
        files=tuple(anchored(folder, name) for name in table.get("files", ())),
        reading=reading_from(table, reading_for(role, usual)),
        role=role,
        **{key: table[key] for key in uses},
    )


def reading_for(role: Role, reading: Reading) -> Reading:
    """Return what a source takes of a run's reading options. Parallel text takes the encoding."""
    return Reading(encoding=reading.encoding) if role == Role.DEVELOPMENT else reading


def save_plan(plan: Plan, path: Path) -> Plan:
    """Write a plan file, which replaces nothing but another plan.

    Return the plan to run, which passes over the file if that lies among its sources.
    """
    import tomlkit

    with file_errors("write", path):
        require_replaceable(path)
        _require_plan_or_nothing(plan, path)
        plan = replace(plan, sources=tuple(_without(source, path) for source in plan.sources))
        document = _document(plan, path.parent.resolve())
        text = to_utf8(f"# {_HEADING}\n{tomlkit.dumps(document)}")
        path.parent.mkdir(parents=True, exist_ok=True)
        with staging_in(path.parent) as staging:
            (staging / "plan").write_bytes(text)
            move_into_place(staging / "plan", path)
    return plan


def _require_plan_or_nothing(plan: Plan, path: Path) -> None:
    require_no_project(path)
    if path.suffix.lower() == SUFFIX:
        raise OSError("it is named like a project. Choose another name")
    if path.exists():
        inputs = (it for each in plan.sources if each.files for it in Files(each.files).paths)
        if any(it.exists() and it.samefile(path) for it in inputs):
            raise OSError("it is an input of this run. Choose another name")
        is_plan = path.stat().st_size == 0
        with suppress(WorkbenchError):
            is_plan = is_plan or bool(read_plan(path)[0])
        if not is_plan:
            raise OSError("it exists, and is not a plan. Choose another name")


def _without(source: Source, path: Path) -> Source:
    place, name = path.resolve(), glob.escape(path.name)
    named = (Path(it).resolve() for it in source.files)
    if name in source.reading.exclude or not any(
        it in place.parents or place.match(str(it)) for it in named
    ):
        return source
    return replace(source, reading=replace(source.reading, exclude=(*source.reading.exclude, name)))


def _document(plan: Plan, folder: Path) -> dict[str, Any]:
    settings = plan.settings
    options = settings.as_options()
    is_cut = plan.sizes not in ((), (settings.vocab_size,))
    if is_cut and not ALGORITHMS[settings.algorithm].serves_smaller_sizes:
        raise WorkbenchError("A plan file cannot name a size that was cut from a larger run.")
    if settings.extends:
        if plan.extend is None or plan.extend.size is None:
            raise WorkbenchError("A plan file cannot name a tokenizer in memory. Export it first.")
        # The rest comes from the tokenizer that is extended.
        options = {
            "extend": _spelled(plan.extend, folder),
            "add": settings.vocab_size - plan.extend.size,
            **{key: value for key, value in options.items() if key in OWN_OPTIONS},
        }
    if plan.seed_from:
        del options["seed_vocabulary"], options["seed_pieces"]
        options["seed_from"] = _spelled(plan.seed_from, folder)
    sources = [_table(it, folder) for it in plan.sources if it.role != Role.INHERITED]
    return {"version": plan.version, **options, "sources": sources}


def _table(source: Source, folder: Path) -> dict[str, Any]:
    table: dict[str, Any] = {"corpus": source.name, "sha256": source.sha256}
    if source.files:
        table = {"files": [_relative(name, folder) for name in source.files]}
    elif not source.sha256:
        raise WorkbenchError("A plan file cannot name texts in memory. Train on files.")
    elif source.parallel_set and source.with_line_ends:
        table["with_line_ends"] = True
    uses = {
        "weight": source.weight,
        "share": source.share,
        "language": source.language,
        "role": str(source.role),
    }
    table |= {key: value for key, value in uses.items() if value != getattr(Source(), key)}
    return table | options_of(source.reading)


def _spelled(reference: Reference, folder: Path) -> str:
    if reference.experiment is not None:
        return reference.source + f"@{reference.size}" * bool(reference.size)
    size = f"@{reference.size}" * reference.is_cut
    if not Path(reference.source).exists():
        return reference.source + size
    name = _relative(reference.source, folder)
    return "./" * (name[0] != ".") + name + size


def _relative(name: str, folder: Path) -> str:
    path = Path(anchored(Path.cwd(), name))
    # Windows has no relative path to another drive.
    with suppress(ValueError):
        path = Path(os.path.relpath(path.parent.resolve() / path.name, folder))
    return name if name == "-" else path.as_posix()
