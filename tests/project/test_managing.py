import runpy
import shutil
from dataclasses import replace

import pytest

from tests.project.test_project import execute
from tests.support import PROSE, ROOT, invented_prose, train
from workbench import Project, WorkbenchError
from workbench.base.jobs import finish
from workbench.corpus.sampling import Sampling
from workbench.corpus.sources import blocks_of
from workbench.families.catalogue import ALGORITHMS
from workbench.families.settings import Settings
from workbench.project.planning import rerun
from workbench.project.storage import remembered
from workbench.training.plan import Plan, sweep

SMALL = Settings.from_options(vocab_size=300)
OTHER = [*invented_prose(80, seed=1), "<s>"]


@pytest.fixture
def corpora(project):
    texts = {"prose": PROSE, "other": OTHER}
    return [finish(project.add_corpus(blocks_of(texts[name]), name)) for name in texts]


def follow(project, plan):
    return finish(project.train(plan)).outcome.results


def vocabulary(tokenizer):
    return tokenizer.pieces(range(tokenizer.vocab_size))


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_weight_counts_like_repeating_the_corpus(project, corpora, algorithm):
    options = {
        "algorithm": algorithm,
        "vocab_size": 340,
        "held_out": 0.1,
        "min_frequency": 2,
        "special_tokens": ["<s>"],
    }
    weighted = (corpora[0], replace(corpora[1], weight=7))

    (found,) = follow(project, Plan(weighted, Settings.from_options(**options))).values()

    expected = train(PROSE + 7 * OTHER, **options)
    assert vocabulary(found) == vocabulary(expected)
    assert found.record.totals == expected.record.totals
    assert found.record.tokens.tolist() == expected.record.tokens.tolist()
    table = finish(project.word_table(found, weighted))
    assert table.special_counts == {"<s>": 7}


def test_a_sweep_trains_once_where_one_history_serves_and_equals_fresh_runs(project, corpora):
    base = Settings.from_options(lowercase=True, split="gpt2")
    algorithms = ["byte-bpe", "wordpiece", "unigram"]

    runs = sweep(corpora[:1], base, algorithms, [340, 320])
    results = {name: it for plan in runs for name, it in follow(project, plan).items()}

    assert [plan.settings.algorithm for plan in runs] == [*algorithms, "unigram"]
    for algorithm in algorithms:
        for size in (320, 340):
            split = "gpt2" if algorithm == "byte-bpe" else None
            fresh = train(PROSE, algorithm=algorithm, vocab_size=size, lowercase=True, split=split)
            found = results[f"prose, {algorithm} at {fresh.vocab_size}"]
            assert vocabulary(found) == vocabulary(fresh)
            assert found.bytes_per_token == fresh.bytes_per_token


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_copy_reruns_a_kept_size_to_the_same_vocabulary(project, corpora, algorithm, tmp_path):
    weighted = (replace(corpora[0], weight=2), corpora[1])
    settings = Settings.from_options(algorithm=algorithm, vocab_size=340)
    (whole,) = follow(project, Plan(weighted, settings)).values()
    kept = whole.at_size(whole.vocab_size - 9)
    project.store("kept", kept)
    copy = Project.open(shutil.move(project.path, tmp_path / "moved.tokproj"))

    plan = rerun(copy.experiment("kept"), copy.load("kept"))
    saved = finish(copy.train(plan))
    again = saved.outcome.results["kept, rerun"]

    assert vocabulary(again) == vocabulary(kept)
    assert saved.verdict == "The vocabulary is the same."
    assert (
        finish(copy.train(replace(plan, sizes=(whole.vocab_size,), settings=settings))).verdict
        == "The vocabulary is not the same."
    )


def test_an_experiment_outlives_its_corpus_and_finds_the_text_again(project, corpora):
    prose, other = corpora
    follow(project, Plan((replace(prose, weight=3), other), SMALL, "run"))
    project.rename("prose", "renamed")
    project.delete("renamed")
    project.empty_trash()

    orphan = project.experiment("run")
    lost = orphan.sources[0]
    assert (orphan.corpora, lost.name, lost.sha256, lost.weight) == ((), "renamed", prose.sha256, 3)
    assert execute(project.path, "SELECT DISTINCT corpus_id FROM blocks") == [(other.id,)]
    with pytest.raises(WorkbenchError, match="“renamed”, which the project no longer has"):
        rerun(orphan, project.load("run"))
    with pytest.raises(WorkbenchError, match="has been deleted"):
        list(project.read([prose]))

    finish(project.add_corpus(blocks_of(PROSE), "back"))
    found = project.experiment("run").corpora
    assert [(corpus.name, corpus.weight) for corpus in found] == [("back", 3), ("other", 1)]


def test_rename_annotate_duplicate_and_delete(project, corpora):
    (tokenizer,) = follow(project, Plan(tuple(corpora), SMALL, "first")).values()
    first = project.experiment("first")
    project.set_details(first, name="<b>one", note="two\nlines")

    copy = project.duplicate_experiment(first)
    with pytest.raises(WorkbenchError, match="already among"):
        project.set_details(copy, name="<b>one", note="")
    project.delete(first)

    assert [(it.name, it.note, it.corpora) for it in project.experiments()] == [
        ("<b>one copy", "two\nlines", tuple(corpora))
    ]
    assert project.load(copy.name).merges == tokenizer.merges
    with pytest.raises(WorkbenchError, match="has been deleted"):
        project.load(first)
    twin = finish(project.duplicate_corpus(corpora[0]))
    assert (twin.name, twin.sha256) == ("prose copy", corpora[0].sha256)


def test_a_sample_is_stored_once_and_a_small_corpus_is_its_own(project, corpora):
    first, again = (finish(project.add_sample(corpora[0], Sampling(5000, 3))) for _ in range(2))

    assert first == again
    assert 4900 < first.bytes <= 5000
    assert finish(project.add_sample(corpora[1], Sampling(10**6))) == corpora[1]


def test_a_profile_is_worked_out_once(project, corpora, monkeypatch):
    first = finish(project.profile(corpora[0]))
    monkeypatch.delattr(remembered, "analyse")

    again = finish(project.profile(corpora[0]))

    assert (again.figures, again.words.texts()) == (first.figures, first.words.texts())


def test_the_example_projects_are_what_their_command_builds(tmp_path):
    def summary(path):
        project = Project.open(path)
        return [
            (
                it.name,
                it.note,
                [(s.sha256, s.weight) for s in it.sources],
                vocabulary(project.load(it.name)),
            )
            for it in project.experiments()
        ]

    runpy.run_path(str(ROOT / "tools" / "example_projects.py"))["build"](tmp_path)

    committed = sorted((ROOT / "projects").glob("*.tokproj"))
    assert len(committed) == 2
    for path in committed:
        assert summary(shutil.copy(path, tmp_path / "copy")) == summary(tmp_path / path.name) != []
