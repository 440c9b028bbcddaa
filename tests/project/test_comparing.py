import shutil
import sqlite3
from contextlib import closing

import pytest

import workbench
from tests.support import PROSE, ROOT, TRANSLATIONS, train, write_parallel
from workbench.base.jobs import finish
from workbench.corpus.parallel import read_parallel
from workbench.corpus.sources import blocks_of
from workbench.project import operations, plans
from workbench.project.comparing import LanguageTrial, Trial
from workbench.project.entrants import Entrant
from workbench.project.experiments import delete_experiment
from workbench.project.parallel_sets import add_set, read_set, rename_set, sets_among
from workbench.text.batches import HELD_OUT


@pytest.fixture
def text(tmp_path):
    return finish(read_parallel(write_parallel(tmp_path / "dev", TRANSLATIONS)))


@pytest.fixture
def corpus(project):
    return finish(operations.add_corpus(project, blocks_of(PROSE), "prose"))


def entrant(project, experiment):
    return Entrant(project.database, experiment.name, experiment.sources, experiment)


def execute(project, statement):
    with closing(sqlite3.connect(project.path)) as connection, connection:
        return connection.execute(statement).fetchall()


def test_a_parallel_set_is_kept_once_and_read_back_whole(project, text):
    members = finish(add_set(project.database, text))

    assert finish(add_set(project.database, text)) == members == project.corpora()
    assert finish(read_set(project.database, members)) == text
    assert (members[0].name, members[0].documents) == ("dev/deu_Latn", 3)
    rename_set(project.database, members, "tiny", "A note.")
    assert list(sets_among(project.corpora())) == ["tiny"]
    assert project.corpus("tiny/hin_Deva").note == "A note."


def test_another_set_of_the_same_name_gets_a_number(project, text, tmp_path):
    other = write_parallel(tmp_path / "other" / "dev", {"de": ["a"], "en": ["b"]})

    for each in (text, finish(read_parallel(other))):
        finish(add_set(project.database, each))

    assert list(sets_among(project.corpora())) == ["dev", "dev (2)"]


def test_a_stopped_import_leaves_no_language(project, text):
    job = add_set(project.database, text)
    for _ in TRANSLATIONS:
        next(job)
    job.close()

    assert execute(project, "SELECT * FROM corpora") == []


def test_all_are_measured_on_text_that_none_was_trained_on(project, corpus):
    tokenizers = [train(PROSE, vocab_size=300, held_out=share) for share in (0.3, 0.1, 0)]
    wide, narrow, whole = (
        entrant(project, operations.keep(project, it, [corpus], name))
        for name, it in zip(("wide", "narrow", "whole"), tokenizers, strict=True)
    )

    trial = finish(Trial.among([wide, narrow], corpus))

    assert (trial.name, trial.warning) == (
        f"the held-out {tokenizers[1].held_out_share:.1%} of “prose”",
        "",
    )
    assert finish(trial.metrics(narrow)).tokens == tokenizers[1].record.tokens[-1, HELD_OUT]
    assert "train “whole”" in finish(Trial.among([narrow, whole], corpus)).warning


def test_figures_are_stored_and_go_with_their_experiment(project, corpus, text, tokenizer):
    experiment = project.store("one", tokenizer)
    trial = Trial(project.database, corpus, 0, ())
    members = finish(add_set(project.database, text))

    def measure():
        languages, one = LanguageTrial(project.database, members), entrant(project, experiment)
        jobs = (trial.metrics, trial.curve, languages.metrics, languages.curves)
        return [finish(job(one)) for job in jobs]

    first = measure()
    execute(project, "UPDATE measurements SET figures = '{\"of another shape\": 1}'")
    assert measure() == first
    # Without its tokenizer, only stored figures can be had.
    execute(project, "UPDATE experiments SET arrays = zeroblob(9)")
    assert measure() == first
    assert first[0] == workbench.evaluate(tokenizer, texts=PROSE, metrics=True)
    delete_experiment(project.database, experiment)
    assert execute(project, "SELECT * FROM measurements") == []


@pytest.mark.parametrize("name", ["fair", "extended"])
def test_the_remedies_of_format_3_open_and_rerun(name, tmp_path):
    path = shutil.copy(ROOT / "tests" / "fixtures" / "format-3.tokproj", tmp_path)
    project = workbench.Project.open(path)
    stored = project.load(name)

    plan = plans.rerun(project.experiment(name), stored)
    trainer = finish(plan.prepare(project))
    finish(trainer.advance())

    assert finish(trainer.conclude()).merges == stored.merges
    assert len(stored.record.steps["count"]) == 6
    assert [it.language for it in project.experiment("fair").development] == ["de", "en"]
