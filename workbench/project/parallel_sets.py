"""Parallel text in a project: a corpus for each language, all naming the same set."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count
from typing import Any

import sqlalchemy as sa

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job, Progress
from workbench.base.wording import listed
from workbench.corpus.compression import compress
from workbench.corpus.parallel import ParallelText
from workbench.project import names, schema
from workbench.project.corpora import Corpus, CorpusMeter, list_corpora, read_blocks
from workbench.project.database import Database
from workbench.project.imports import sweep_up
from workbench.text.blocks import DOCUMENT_END


def sets_among(corpora: Iterable[Corpus]) -> dict[str, list[Corpus]]:
    """By name. One language that is left of a set is an ordinary corpus."""
    sets = defaultdict(list)
    for corpus in corpora:
        if corpus.parallel_set is not None:
            sets[corpus.parallel_set].append(corpus)
    return {name: members for name, members in sets.items() if len(members) > 1}


def find_set(corpora: Iterable[Corpus], name: str) -> list[Corpus]:
    if name not in (sets := sets_among(corpora)):
        known = listed([f"“{each}”" for each in sets]) or "none"
        raise WorkbenchError(
            f"“{name}” is neither a folder nor a parallel set of the project, which has {known}."
        )
    return sets[name]


def read_set(database: Database, members: Sequence[Corpus]) -> Job[ParallelText]:
    texts = {}
    for done, corpus in enumerate(members):
        yield Progress("Reading the languages", done / len(members))
        texts[str(corpus.language)] = b"".join(it.data for it in read_blocks(database, [corpus]))
    return ParallelText(members[0].parallel_set or members[0].name, texts, notice_of(members))


def notice_of(members: Iterable[Corpus]) -> str:
    return " ".join(dict.fromkeys(corpus.note for corpus in members if corpus.note))


def add_set(database: Database, text: ParallelText, name: str | None = None) -> Job[list[Corpus]]:
    """In one transaction, so that no set lacks a language. None is kept twice under one name."""
    yield from sweep_up(database)
    rows: list[tuple[dict[str, Any], list[bytes]]] = []
    for done, language in enumerate(text.texts):
        meter, packed = CorpusMeter(), []
        digest = hashlib.sha256()
        for block in text.sentences(language):
            meter.add(block.data)
            digest.update(lines := block.data.replace(DOCUMENT_END, b"\n" + DOCUMENT_END))
            packed.append(compress(lines))
            yield Progress("Importing", done / len(text.texts))
        row = {"language": language, "sha256": digest.hexdigest(), "totals": meter.as_json()}
        rows.append((row | {"origin": f"From {text.name}.", "note": text.notice}, packed))
    with database.writing() as connection:
        present = list_corpora(connection)
        contents = [(row["language"], row["sha256"]) for row, _ in rows]
        for known, members in sets_among(present).items():
            if name in (None, known) and [(it.language, it.sha256) for it in members] == contents:
                return members
        name = _free_set_name(present, name, text.name)
        for row, packed in rows:
            _insert(connection, row, packed, name)
        return sets_among(list_corpora(connection))[name]


def rename_set(database: Database, members: Sequence[Corpus], name: str, note: str) -> None:
    table = schema.corpora
    with database.writing() as connection:
        if name != members[0].parallel_set:
            _free_set_name(list_corpora(connection), name, name)
        for corpus in members:
            own = corpus.name
            if name != corpus.parallel_set:
                own = names.free_name(connection, table, f"{name}/{corpus.language}", numbered=True)
            names.describe(connection, table, corpus.id, own, note)
            connection.execute(table.update().filter_by(id=corpus.id).values(parallel_set=name))


def _free_set_name(corpora: Sequence[Corpus], given: str | None, usual: str) -> str:
    """`--corpus` takes both kinds of name, so a set avoids those of corpora too."""
    taken = {name for corpus in corpora for name in (corpus.name, corpus.parallel_set)}
    if given is not None and (given in taken or not given.strip()):
        raise WorkbenchError(f"The name “{given}” is taken or empty. Choose another.")
    candidates = (f"{usual} ({number})" if number > 1 else usual for number in count(1))
    return given or next(name for name in candidates if name not in taken)


def _insert(connection: sa.Connection, row: dict[str, Any], packed: list[bytes], of: str) -> None:
    name = names.free_name(connection, schema.corpora, f"{of}/{row['language']}", numbered=True)
    values = row | {"name": name, "parallel_set": of, "created": names.now()}
    corpus_id = connection.execute(schema.corpora.insert().values(values)).lastrowid
    blocks = [{"position": position, "data": data} for position, data in enumerate(packed)]
    connection.execute(schema.blocks.insert().values(corpus_id=corpus_id), blocks)
