import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

import workbench
from tests.support import PROSE, ROOT, in_blocks, train
from workbench import Project, WorkbenchError
from workbench.analysis.histories import history_of
from workbench.corpus.sources import Files, blocks_of
from workbench.formats import huggingface
from workbench.jobs import finish
from workbench.project import operations, schema
from workbench.project.corpora import read_blocks
from workbench.text import custom_pattern
from workbench.text.blocks import join_documents
from workbench.training import trainer
from workbench.training.choices import ALGORITHMS
from workbench.training.settings import Settings
from workbench.training.trainer import EVERY_CORE


def execute(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        return connection.execute(statement).fetchall()


def contents(path):
    return [execute(path, f"SELECT * FROM {table}") for table in schema.metadata.tables]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_stored_tokenizer_comes_back_whole(project, algorithm):
    name = 'it\'s <b>"first"; DROP TABLE experiments'
    whole = train(PROSE, algorithm=algorithm, vocab_size=400, special_tokens=["<s>"], held_out=0.1)
    expected = whole.at_size(whole.vocab_size - 5)
    project.store(name, expected)

    with Project.open(project.path) as reopened:
        (experiment,) = reopened.experiments()
        loaded = reopened.load(name)

    assert (experiment.name, experiment.vocab_size) == (name, expected.vocab_size)
    assert experiment.bytes_per_token == expected.bytes_per_token
    assert (loaded.merges, loaded.pipeline) == (expected.merges, expected.pipeline)
    for size in (loaded.min_size + 3, loaded.vocab_size, expected.max_size):
        assert huggingface.write(loaded.at_size(size)) == huggingface.write(whole.at_size(size))
    np.testing.assert_equal(vars(loaded.record), vars(expected.record))


def test_a_tokenizer_from_a_file_can_be_stored(project, tokenizer, tmp_path):
    workbench.export(tokenizer, tmp_path)
    project.store("loaded", workbench.load(tmp_path))

    assert project.load("loaded").merges == tokenizer.merges
    assert project.experiments()[0].bytes_per_token is None


def test_a_copy_retrains_to_the_same_vocabulary_without_the_sources(project, prose_file, tmp_path):
    settings = Settings.from_options(vocab_size=400, held_out=0.1, lowercase=True)
    job = operations.import_and_train(
        project, Files(prose_file), "prose", settings, name="first", workforce=EVERY_CORE
    )
    first, _ = finish(job)
    prose_file.unlink()
    finish(operations.save_copy(project, tmp_path / "copy.tokproj"))

    with Project.open(tmp_path / "copy.tokproj") as copy:
        blocks = read_blocks(copy.database, copy.experiment("first").corpora)
        stored = Settings.from_options(**copy.load("first").record.settings)
        assert finish(trainer.train(blocks, stored)).merges == first.merges


def test_a_corpus_keeps_its_text_and_is_not_stored_twice(project):
    corpus = finish(operations.add_corpus(project, in_blocks(PROSE, 500), "prose"))
    before = contents(project.path)

    assert finish(operations.add_corpus(project, blocks_of(PROSE), "again")) == corpus
    assert contents(project.path) == before
    assert b"".join(b.data for b in read_blocks(project.database, [corpus])) == join_documents(
        PROSE
    )
    assert (corpus.documents, corpus.words) == (400, len("".join(PROSE).split()))
    assert finish(operations.add_corpus(project, blocks_of(["other"]), "prose")).name == "prose (2)"


def test_an_import_is_unseen_until_complete_and_gone_if_cancelled(project):
    before = contents(project.path)
    job = operations.add_corpus(project, in_blocks(PROSE, 100), "prose")
    for _ in range(20):
        next(job)
    assert execute(project.path, "SELECT count(*) FROM blocks") == [(16,)]
    assert project.corpora() == []

    job.close()

    assert contents(project.path) == before


def test_a_failed_run_leaves_no_corpus(project, monkeypatch):
    monkeypatch.setattr(custom_pattern, "SECONDS_PER_DOCUMENT", 0.05)
    before = contents(project.path)
    blocks = in_blocks([*PROSE, "a" * 60 + "!"], 500)
    settings = Settings.from_options(pattern="(a|aa)+$")

    with pytest.raises(WorkbenchError, match="ran away"):
        finish(
            operations.import_and_train(
                project, blocks, "c", settings, name=None, workforce=EVERY_CORE
            )
        )

    assert contents(project.path) == before


def test_names_are_checked(project, tokenizer):
    project.store("one", tokenizer)

    with pytest.raises(WorkbenchError, match="“one” is already among the project's experiments"):
        project.store("one", tokenizer)
    with pytest.raises(WorkbenchError, match="cannot be empty"):
        project.store(" ", tokenizer)
    with pytest.raises(WorkbenchError, match=r"no experiment “two”\. It has “one”"):
        project.load("two")


def test_writers_take_turns(project, tokenizer):
    def keep(_):
        return operations.keep(Project.open(project.path), tokenizer, (), "run").name

    with ThreadPoolExecutor(4) as pool:
        names = set(pool.map(keep, range(12)))

    assert names == {experiment.name for experiment in project.experiments()}
    assert len(names) == 12


def test_migrations_build_the_declared_schema(project):
    with project.database.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), schema.metadata) == []


@pytest.mark.parametrize("version", range(1, schema.FORMAT_VERSION + 1))
def test_a_project_of_each_format_version_opens_whole(version, tmp_path):
    path = shutil.copy(ROOT / "tests" / "fixtures" / f"format-{version}.tokproj", tmp_path)

    with Project.open(path) as project:
        experiment = project.experiment("first")
        tokenizer = project.load("first")
        text = b"".join(block.data for block in read_blocks(project.database, experiment.corpora))

    assert text == join_documents(["Low lower lowest<s>\n", "new newer newest\n", "wide wider\n"])
    assert tokenizer.merges == [("w", "e"), ("l", "o"), ("n", "e"), ("d", "e")]
    assert tokenizer.encode("<s>Lower").pieces == ["<s>", "lo", "we", "r"]
    assert tokenizer.record.tokens[:, 0].tolist() == [46, 42, 39, 36, 34]
    assert tokenizer.record.settings["lowercase"] is True


@pytest.mark.parametrize(
    ("name", "size", "steps", "pieces"),
    [
        ("bpe", 18, 5, ["lo", "we", "r</w>", "ne", "w</w>", "<unk>", "</w>"]),
        ("sentencepiece-bpe", 276, 6, ["▁lo", "we", "r", "▁ne", "w", "▁", "<0x78>"]),
        ("wordpiece", 28, 10, ["low", "##er", "new", "[UNK]"]),
        ("unigram", 18, 2, ["▁low", "e", "r", "▁new", "▁", "<unk>"]),
        ("word", 5, 3, ["lower", "<unk>", "<unk>"]),
        ("char", 7, 5, [*"lowe", "<unk>", " ", "<unk>", *"ew ", "<unk>"]),
    ],
)
def test_every_algorithm_of_format_1_opens_with_its_history(name, size, steps, pieces, tmp_path):
    path = shutil.copy(ROOT / "tests" / "fixtures" / "format-1.tokproj", tmp_path)

    tokenizer = Project.open(path).load(name)

    assert (tokenizer.vocab_size, len(history_of(tokenizer))) == (size, steps)
    assert history_of(tokenizer).details(steps - 1).title
    assert tokenizer.encode("<s>Lower new x").pieces == ["<s>", *pieces]


def test_other_files_are_refused_and_left_alone(project, tmp_path):
    notes, foreign = tmp_path / "notes.txt", tmp_path / "foreign.db"
    notes.write_text("These are my notes, and not a database at all.")
    execute(foreign, "CREATE TABLE theirs (x)")
    execute(project.path, "PRAGMA user_version = 99")

    for path, cause in [
        (notes, "not a project"),
        (foreign, "not a project"),
        (project.path, "newer"),
    ]:
        before = path.read_bytes()
        with pytest.raises(WorkbenchError, match=cause):
            Project.open(path, create=True)
        assert path.read_bytes() == before


def test_a_missing_project_is_not_created_unasked(project, tmp_path):
    with pytest.raises(WorkbenchError, match="Cannot open"):
        Project.open(tmp_path / "absent.tokproj")
    project.path.unlink()
    with pytest.raises(WorkbenchError, match="it is gone"):
        project.experiments()

    assert not list(tmp_path.rglob("*.tokproj"))


def test_damage_is_reported(project, tokenizer):
    corpus = finish(operations.add_corpus(project, blocks_of(PROSE), "prose"))
    project.store("one", tokenizer)
    execute(project.path, "UPDATE blocks SET data = substr(data, 1, 500)")
    execute(project.path, "UPDATE experiments SET arrays = zeroblob(99)")

    with pytest.raises(WorkbenchError, match="damaged: “prose”"):
        list(read_blocks(project.database, [corpus]))
    with pytest.raises(WorkbenchError, match="damaged: “one”"):
        project.load("one")
