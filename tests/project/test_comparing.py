import shutil
import sqlite3
from contextlib import closing

import pytest

import workbench
from tests.support import PROSE, ROOT, TRANSLATIONS, train, write_parallel
from workbench.base.jobs import finish
from workbench.corpus.parallel import read_parallel
from workbench.corpus.sources import blocks_of
from workbench.project.items import sets_among
from workbench.project.planning import rerun
from workbench.text.batches import HELD_OUT


@pytest.fixture
def text(tmp_path):
    return finish(read_parallel(write_parallel(tmp_path / "dev", TRANSLATIONS)))


@pytest.fixture
def corpus(project):
    return finish(project.add_corpus(blocks_of(PROSE), "prose"))


def execute(project, options):
    with closing(sqlite3.connect(project.path)) as connection, connection:
        return connection.execute(options).fetchall()


def test_a_parallel_set_is_kept_once_and_read_back_whole(project, text):
    members = finish(project.add_parallel(text))

    assert finish(project.add_parallel(text)) == members
    assert list(members.members) == project.corpora()
    assert finish(project.read_parallel(members)) == text
    assert (members.members[0].name, members.members[0].documents) == ("dev/deu_Latn", 3)
    project.set_details(members, name="tiny", note="A note.")
    assert list(sets_among(project.corpora())) == ["tiny"]
    assert project.corpus("tiny/hin_Deva").note == "A note."


def test_another_set_of_the_same_name_gets_a_number(project, text, tmp_path):
    other = write_parallel(tmp_path / "other" / "dev", {"de": ["a"], "en": ["b"]})

    for each in (text, finish(read_parallel(other))):
        finish(project.add_parallel(each))

    assert list(sets_among(project.corpora())) == ["dev", "dev (2)"]


def test_a_stopped_import_leaves_no_language(project, text):
    job = project.add_parallel(text)
    for _ in TRANSLATIONS:
        next(job)
    job.close()

    assert execute(project, "SELECT * FROM corpora") == []


def test_all_are_measured_on_text_that_none_was_trained_on(project, corpus):
    tokenizers = [train(PROSE, vocab_size=300, held_out=share) for share in (0.3, 0.1, 0)]
    project.store_all(dict(zip(("wide", "narrow", "whole"), tokenizers, strict=True)))

    found = workbench.compare(["wide", "narrow", "whole"], on="prose", project=project)

    assert f"the held-out {tokenizers[1].held_out_share:.1%} of prose" in str(found)
    assert found.results[1].tokens == tokenizers[1].record.tokens[-1, HELD_OUT]
    assert [it.trained_on for it in found.results] == [False, False, True]


def test_figures_are_stored_and_go_with_their_experiment(project, corpus, text, tokenizer):
    experiment = project.store("one", tokenizer)
    finish(project.add_parallel(text))

    def measure():
        texts = ({"on": "prose"}, {"parallel": "dev"})
        return [
            workbench.compare(["one", "one@300"], project=project, **it).results for it in texts
        ]

    first = measure()
    execute(project, "UPDATE measurements SET figures = '{\"of another shape\": 1}'")
    assert measure() == first
    # Without its tokenizer, only stored figures can be had.
    execute(project, "UPDATE experiments SET arrays = zeroblob(9)")
    assert measure() == first
    assert first[0][1].bytes_per_token == tokenizer.at_size(300).bytes_per_token
    project.delete(experiment)
    project.empty_trash()
    assert execute(project, "SELECT * FROM measurements") == []


def test_tags_are_added_removed_and_listed(project, tokenizer, run):
    project.store_all({"one": tokenizer, "two": tokenizer})

    project.tag("one", "two", add=["b", " a "])
    run("tag", str(project.path), "two", "--remove", "b", "--add", "=c")

    assert [it.tags for it in project.experiments()] == [["a", "b"], ["=c", "a"]]
    with pytest.raises(workbench.WorkbenchError, match="comma"):
        project.tag("one", add="x, y")


@pytest.mark.parametrize("name", ["fair", "extended"])
def test_the_remedies_of_format_3_open_and_rerun(name, tmp_path):
    path = shutil.copy(ROOT / "tests" / "fixtures" / "format-3.tokproj", tmp_path)
    project = workbench.Project.open(path)
    stored = project.load(name)

    plan = rerun(project.experiment(name), stored)
    assert finish(project.train(plan)).outcome.tokenizer.merges == stored.merges
    assert len(stored.record.steps["count"]) == 6
    assert [
        it.language for it in project.experiment("fair").sources if it.role == "development"
    ] == ["de", "en"]
