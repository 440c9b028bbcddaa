import json
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

import workbench
from tests.processes import run_python
from tests.support import PROSE, ROOT, in_blocks, train
from workbench import Project, WorkbenchError
from workbench.base.jobs import finish
from workbench.corpus.sources import blocks_of
from workbench.families.catalogue import ALGORITHMS
from workbench.families.settings import Settings
from workbench.formats.huggingface import writing
from workbench.project.planning import rerun
from workbench.project.storage import schema
from workbench.project.storage.database import Database
from workbench.text import patterns
from workbench.text.blocks import join_documents
from workbench.tokenizer.record import Source
from workbench.training import run as training
from workbench.training.plan import Plan

RELEASED = ROOT / "tests/fixtures/release/project.tokproj"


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
    assert (loaded.merges, loaded.spec) == (expected.merges, expected.spec)
    for size in (loaded.history.min_size + 3, loaded.vocab_size, expected.history.max_size):
        assert writing.write(loaded.at_size(size)) == writing.write(whole.at_size(size))
    np.testing.assert_equal(vars(loaded.record), vars(expected.record))


def test_a_tokenizer_from_a_file_can_be_stored(project, tokenizer, tmp_path):
    workbench.export(tokenizer, tmp_path)
    project.store("loaded", workbench.load(tmp_path))

    assert project.load("loaded").merges == tokenizer.merges
    assert project.experiments()[0].bytes_per_token is None


def test_a_copy_retrains_to_the_same_vocabulary_without_the_sources(project, prose_file, tmp_path):
    settings = Settings.from_options(vocab_size=400, held_out=0.1, lowercase=True)
    plan = Plan((Source("prose", files=(str(prose_file),)),), settings, "first")
    first = finish(project.train(plan)).outcome.tokenizer
    prose_file.unlink()
    finish(project.save_copy(tmp_path / "copy.tokproj"))

    with Project.open(tmp_path / "copy.tokproj") as copy:
        blocks = copy.read(copy.experiment("first").corpora)
        stored = Settings.from_options(**copy.load("first").record.settings)
        assert finish(training.train(blocks, stored)).merges == first.merges


def test_a_corpus_keeps_its_text_and_is_not_stored_twice(project):
    corpus = finish(project.add_corpus(in_blocks(PROSE, 500), "prose"))
    before = contents(project.path)

    assert finish(project.add_corpus(blocks_of(PROSE), "again")) == corpus
    assert contents(project.path) == before
    assert b"".join(b.data for b in project.read([corpus])) == join_documents(PROSE)
    assert (corpus.documents, corpus.words) == (400, len("".join(PROSE).split()))
    assert finish(project.add_corpus(blocks_of(["other"]), "prose")).name == "prose (2)"


def test_an_import_is_unseen_until_complete_and_gone_if_cancelled(project):
    before = contents(project.path)
    job = project.add_corpus(in_blocks(PROSE, 100), "prose")
    for _ in range(20):
        next(job)
    assert execute(project.path, "SELECT count(*) FROM blocks") == [(16,)]
    assert project.corpora() == []

    job.close()

    assert contents(project.path) == before


def test_a_failed_run_leaves_no_corpus(project, monkeypatch, tmp_path):
    monkeypatch.setattr(patterns, "SECONDS_PER_DOCUMENT", 0.05)
    before = contents(project.path)
    (path := tmp_path / "c.txt").write_text("".join([*PROSE, "a" * 60 + "!"]), "utf-8")
    settings = Settings.from_options(pattern="(a|aa)+$")

    with pytest.raises(WorkbenchError, match="ran away"):
        finish(project.train(Plan((Source("c", files=(str(path),)),), settings)))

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
        return Project.open(project.path).store_all({"run": tokenizer})[0].name

    with ThreadPoolExecutor(4) as pool:
        names = set(pool.map(keep, range(12)))

    assert names == {experiment.name for experiment in project.experiments()}
    assert len(names) == 12


@pytest.mark.parametrize("is_released", [False, True])
def test_new_and_migrated_projects_have_the_declared_schema(project, is_released):
    if is_released:
        shutil.copy(RELEASED, project.path)

    with Database(project.path, create=False).reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), schema.metadata) == []


@pytest.mark.parametrize("version", [3])
def test_a_project_of_each_released_format_opens_whole(version, tmp_path):
    path = shutil.copy(ROOT / "tests" / "fixtures" / f"format-{version}.tokproj", tmp_path)

    with Project.open(path) as project:
        experiment = project.experiment("first")
        tokenizer = project.load("first")
        text = b"".join(block.data for block in project.read(experiment.corpora))

    assert text == join_documents(["Low lower lowest<s>\n", "new newer newest\n", "wide wider\n"])
    assert tokenizer.merges == [("w", "e"), ("l", "o"), ("n", "e"), ("d", "e")]
    assert tokenizer.encode("<s>Lower").pieces == ["<s>", "lo", "we", "r"]
    assert tokenizer.record.tokens[:, 0].tolist() == [46, 42, 39, 36, 34]
    assert tokenizer.record.settings["lowercase"] is True


@pytest.mark.parametrize("name", ["bpe", "sentencepiece-bpe", "wordpiece", "unigram", "word"])
def test_a_released_project_keeps_its_histories(name, tmp_path):
    tokenizer = Project.open(shutil.copy(RELEASED, tmp_path)).load(name)

    history = tokenizer.history

    assert history.details(len(history) - 1).title


def test_imports_that_a_library_ran_become_our_own_with_the_same_ids(tmp_path):
    released = ROOT / "tests" / "fixtures" / "format-3-imports.tokproj"
    recorded = json.loads(released.with_suffix(".json").read_bytes())

    with Project.open(shutil.copy(released, tmp_path)) as project:
        loaded = {name: project.load(name) for name in recorded}

    for name, tokenizer in loaded.items():
        assert {text: tokenizer.encode(text).ids for text in recorded[name]} == recorded[name]
    assert [name for name, it in loaded.items() if not it.history.is_resizable] == ["scripts"]
    assert loaded["bert"].encode("", add_special_tokens=True).pieces == ["[CLS]", "[SEP]"]


def test_a_released_project_gains_flags_and_knows_what_its_runs_have_seen(tmp_path):
    project = Project.open(shutil.copy(RELEASED, tmp_path))
    names = ("byte-bpe", "wordpiece", "word", "articles")

    assert [project.experiment(name).flag for name in names] == ["", "*", "†", ""]
    assert [project.load(name).flag for name in names] == ["", "*", "†", ""]
    # Long documents were held out whole, so today's held-out passages are not those.
    assert [project.load(name).record.held_out for name in names] == [0.1, 0, 0, 0]


@pytest.mark.parametrize("column", ["spec", "plan"])
@pytest.mark.parametrize("is_released", [False, True])
def test_a_flipped_bit_in_a_stored_pattern_is_damage(project, tokenizer, column, is_released):
    project.store("gpt2", tokenizer)
    project.store("word", tokenizer)
    if is_released:
        shutil.copy(RELEASED, project.path)
        column = {"spec": "model", "plan": "settings"}[column]
    change = f"{column} = replace({column}, 'p{{N}}', 'p{{L}}')"
    execute(project.path, f"UPDATE experiments SET {change} WHERE name = 'gpt2'")

    with Project.open(project.path) as reopened:
        assert reopened.load("word")
        with pytest.raises(WorkbenchError, match="damaged: “gpt2”"):
            reopened.load("gpt2")


@pytest.mark.parametrize("write", ["store", "import", "train", "parallel"])
def test_the_text_of_a_killed_import_goes_with_the_next_write(project, tokenizer, run, write):
    script = (
        "import os, sys; from workbench import Project;"
        "from tests.support import in_blocks; blocks = in_blocks(['private'] * 900, 90);"
        "job = Project.open(sys.argv[1]).add_corpus(blocks, 'c');"
        "[next(job) for _ in range(20)]; os._exit(1)"
    )
    workbench.export(tokenizer, "tok")
    run("corpus prose.txt --project", str(project.path))
    run_python(script, project.path)
    stored = execute(
        project.path, "SELECT data FROM blocks JOIN corpora ON id = corpus_id WHERE name IS NULL"
    )
    assert stored[0][0] in project.path.read_bytes()

    commands = {
        "import": "import tok",
        "train": "train --corpus prose --vocab-size 260",
        "parallel": f"corpus {ROOT / 'resources/parallel'} --parallel",
    }
    if write == "store":
        project.store("one", tokenizer)
    else:
        assert run(commands[write], "--project", str(project.path))[0] == 0

    assert stored[0][0] not in project.path.read_bytes()
    assert not list(project.path.parent.glob(".*"))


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
    corpus = finish(project.add_corpus(blocks_of(PROSE), "prose"))
    project.store("one", tokenizer)
    execute(project.path, "UPDATE blocks SET data = substr(data, 1, 500)")
    execute(project.path, "UPDATE experiments SET arrays = zeroblob(99)")

    with pytest.raises(WorkbenchError, match="damaged: “prose”"):
        list(project.read([corpus]))
    with pytest.raises(WorkbenchError, match="damaged: “one”"):
        project.load("one")


@pytest.mark.parametrize("fixture", [RELEASED, ROOT / "tests/fixtures/format-3.tokproj"])
def test_a_migrated_spec_is_the_one_that_training_makes_today(fixture, tmp_path):
    project = Project.open(shutil.copy(fixture, tmp_path))
    trained = [it for it in project.experiments() if it.corpora]

    for experiment in trained:
        migrated = project.load(experiment)
        again = finish(project.train(rerun(experiment, migrated))).outcome.tokenizer
        assert again.spec.configured(origin="") == migrated.spec.configured(origin="")
    assert trained


@pytest.mark.parametrize(
    "version",
    ["workbench.formats.stored.SPEC_VERSION", "workbench.project.storage.packing.PLAN_VERSION"],
)
def test_an_experiment_of_a_newer_version_asks_for_an_upgrade(
    project, tokenizer, monkeypatch, version
):
    with monkeypatch.context() as newer:
        newer.setattr(version, 99)
        project.store("new", tokenizer)

    with pytest.raises(WorkbenchError, match=r"“new” has a newer kind of .* Upgrade the program"):
        project.load("new")
    assert [it.name for it in project.experiments()] == ["new"]
