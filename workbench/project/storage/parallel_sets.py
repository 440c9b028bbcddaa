"""A parallel set is stored as a corpus for each language, all naming the same set."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from workbench.base.jobs import Job, Progress
from workbench.corpus.compression import compress
from workbench.corpus.parallel import ParallelText
from workbench.project.items import Corpus, ParallelSet, sets_among
from workbench.project.storage import names, schema
from workbench.project.storage.corpora import CorpusMeter, StoredBlocks, list_corpora
from workbench.project.storage.database import Database
from workbench.training.inputs import with_line_ends

PackedSet = list[tuple[dict[str, Any], list[bytes]]]
"""The row and the compressed blocks of each language."""


def read_set(database: Database, members: Sequence[Corpus]) -> Job[ParallelText]:
    """Read corpora as the languages of one parallel text."""
    texts = {}
    for done, corpus in enumerate(members):
        yield Progress("Reading the languages", done / len(members))
        texts[str(corpus.language)] = b"".join(StoredBlocks(database, corpus))
    name = members[0].parallel_set or members[0].name
    return ParallelText(name, texts, ParallelSet(tuple(members)).note)


def pack_set(text: ParallelText) -> Job[PackedSet]:
    """Measure and compress every language, so that one short transaction can store them all."""
    rows = []
    for done, language in enumerate(text.texts):
        meter = CorpusMeter()
        packed = []
        for block in text.sentences(language):
            meter.add(block.data)
            meter.digest.update(lines := with_line_ends(block.data))
            packed.append(compress(lines))
            yield Progress("Importing", done / len(text.texts))
        row = {"language": language, "origin": f"From {text.name}.", "note": text.notice}
        rows.append((row | meter.as_columns(), packed))
    return rows


def add_set(
    connection: sa.Connection, rows: PackedSet, name: str, *, name_is_given: bool
) -> ParallelSet:
    """Store a packed set. One that the project has is not kept twice, unless given a new name."""
    contents = [(row["language"], row["sha256"]) for row, _ in rows]
    for known in sets_among(list_corpora(connection)).values():
        is_alike = [(it.language, it.sha256) for it in known.members] == contents
        if is_alike and (known.name == name or not name_is_given):
            return known
    name = names.free_set_name(connection, name, numbered=not name_is_given)
    for row, packed in rows:
        own = names.free_name(
            connection, schema.corpora, f"{name}/{row['language']}", numbered=True
        )
        values = row | {"name": own, "parallel_set": name, "created": names.now()}
        corpus_id = connection.execute(schema.corpora.insert().values(values)).lastrowid
        blocks = [{"position": position, "data": data} for position, data in enumerate(packed)]
        connection.execute(schema.blocks.insert().values(corpus_id=corpus_id), blocks)
    return sets_among(list_corpora(connection))[name]
