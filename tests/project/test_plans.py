import hashlib
import json
import shutil
from dataclasses import replace
from pathlib import Path

import msgspec
import pytest

import workbench
from tests.support import PROSE, TRANSLATIONS, invented_prose, write_parallel
from workbench import Project, WorkbenchError
from workbench.base.jobs import Progress, finish
from workbench.project.plan_file import save_plan
from workbench.project.planning import on_samples, plan_from
from workbench.text.blocks import join_documents
from workbench.tokenizer.record import Source
from workbench.training.plan import Plan

pytestmark = pytest.mark.usefixtures("_inputs")


@pytest.fixture
def _inputs(run, tmp_path, tokenizer):
    write_parallel(tmp_path / "dev", TRANSLATIONS)
    (tmp_path / "other.txt").write_bytes("".join(invented_prose(80, seed=1)).encode())
    workbench.export(tokenizer, tmp_path / "base")


def vocabulary(tokenizer):
    return tokenizer.pieces(range(tokenizer.vocab_size))


def figures(run, command):
    code, output, _ = run(f"{command} --json")
    assert code == 0
    return json.loads(output)


@pytest.mark.parametrize(
    "options",
    [
        "prose.txt other.txt --vocab-size 330 --preset llama2 --document line --held-out 10%",
        r"*.txt --vocab-size 300 --pattern \w+|\W --special-token <a> --sample 5kB --seed 3",
        "prose.txt --vocab-size 330 --algorithm unigram --seed-from base",
        "other.txt --extend base --add 9 --check-on prose.txt --min-frequency 1",
        "dev --parity dev --global-merges 3 --vocab-size 280",
        "dev --vocab-size 280 --save-config dev/plan.toml",
    ],
)
def test_a_saved_plan_moves_with_its_files(run, options, tmp_path, tmp_path_factory, monkeypatch):
    assert run(f"train --save-config plans/plan.toml {options} -o out")[0] == 0
    expected = vocabulary(workbench.load("out"))
    monkeypatch.chdir(tmp_path_factory.mktemp("elsewhere"))

    (plan,) = Path(shutil.move(tmp_path, "moved [1]")).glob("*/plan.toml")

    assert str(tmp_path) not in plan.read_text("utf-8")
    assert run("train -o out --config", str(plan))[0] == 0
    assert vocabulary(workbench.load("out")) == expected == vocabulary(workbench.train(config=plan))


def test_a_plan_is_short_and_options_override_it(run):
    options = {"vocab_size": 300, "pattern": "[^ ]+", "ties": "first-seen"}
    workbench.train({"prose.txt": 1, "other.txt": 3}, save_config="plan.toml", **options)

    assert Path("plan.toml").read_text("utf-8").splitlines()[1:] == [
        *("version = 1", 'algorithm = "byte-bpe"', "vocab_size = 300", 'pattern = "[^ ]+"'),
        *('ties = "first-seen"', "", "[[sources]]", 'files = ["prose.txt"]'),
        *("", "[[sources]]", 'files = ["other.txt"]', "weight = 3"),
    ]
    flags = "other.txt --algorithm unigram --split gpt2 --vocab-size 320"
    mixed, plain = (figures(run, f"train {flags} {it}") for it in ("--config plan.toml", ""))
    assert (mixed["settings"], mixed["shares"]) == (plain["settings"], {"other.txt": 1})


@pytest.mark.parametrize(
    ("saved", "flags"),
    [
        ("--vocab-size 300 --lowercase", "--extend base --add 3"),
        ("--algorithm unigram --seed-from base", "--algorithm bpe --vocab-size 200"),
        ("--seed-from base --algorithm unigram", "--algorithm unigram --seed-pieces bpe"),
        ("--algorithm unigram --pruning cutoff --cutoff 1%", "--algorithm unigram --pruning loss"),
    ],
)
def test_an_option_drops_those_of_the_plan_that_it_rules_out(run, saved, flags):
    assert run(f"train other.txt {saved} --save-config plan.toml")[0] == 0

    mixed, plain = (
        figures(run, f"train {flags} {it}") for it in ("--config plan.toml", "other.txt")
    )

    assert mixed["settings"] == plain["settings"]


def test_a_plan_says_which_experiment_it_lacks(run):
    run("import base --project p.tokproj --name a,b")
    run("train other.txt --extend a,b@300 --add 3 --project p.tokproj --save-config plan.toml")
    run("rename p.tokproj a,b first")

    assert "a,b" in run("train --config plan.toml")[0]
    assert (
        "no experiment “a,b”. It has “first”"
        in run("train --config plan.toml --project p.tokproj")[0]
    )
    assert "Cannot read" in run("train --config", "")[0]


def test_a_plan_from_notepad_is_read():
    text = 'files = "prose.txt"\r\nvocab_size = 300\r\nheld_out = "10%"\r\n'
    Path("plan.toml").write_bytes(text.encode("utf-8-sig"))

    expected = workbench.train("prose.txt", vocab_size=300, held_out=0.1)
    assert workbench.train(config="plan.toml").merges == expected.merges


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("vocab_size = 3 00", "line 2"),
        ("vocabsize = 300", "no key “vocabsize”. Did you mean “vocab_size”?"),
        ("vocab_size = 100", "key “vocab_size”: The vocabulary size 100 is below"),
        ('vocab_size = "many"', "key “vocab_size” has a bad value"),
        ('lowercase = "no"', "key “lowercase” has a bad value"),
        ("special_tokens = [1]", "key “special_tokens”"),
        ('score = "ratio"', "key “score”"),
        ('pattern = "("', "key “pattern”"),
        ('extend = "./gone"\nadd = 3', "key “extend”"),
        ('encoding = "klingon"', "key “encoding”"),
        ("version = 2", "key “version” is 2, and this program reads version 1. Upgrade"),
        ("sources = 3", "key “sources”"),
        ('[[sources]]\nfiles = ["a"]\nweight = 0', "key “weight” of source 1"),
        ('[[sources]]\nfiles = ["a"]\nlowercase = true', "Move it above"),
        ("[[sources]]\nweight = 2", "“files” or the key “corpus” of source 1"),
    ],
)
def test_a_bad_plan_names_its_line_or_key(run, text, cause):
    Path("plan.toml").write_text(f'files = ["prose.txt"]\n{text}')

    message = run("train --config plan.toml")[0]

    assert "plan.toml" in message
    assert cause in message


@pytest.mark.parametrize(
    "target", ["prose.txt", "p.tokproj", "base/tokenizer.json", "plan.toml", "dev"]
)
def test_saving_a_plan_replaces_no_input_and_no_project(run, tmp_path, target):
    run("train prose.txt --vocab-size 260 --project p.tokproj --save-config plan.toml")
    before = {it: it.read_bytes() for it in tmp_path.rglob("*") if it.is_file()}

    assert "another name" in run(f"train --config plan.toml --save-config {target}")[0]
    assert {it: it.read_bytes() for it in tmp_path.rglob("*") if it.is_file()} == before


def test_a_plan_finds_a_projects_corpora_by_their_text(run):
    run("corpus prose.txt --project p.tokproj")
    run("train --project p.tokproj --corpus prose:2 --vocab-size 300 --name a --save-config a.toml")
    project = Project.open("p.tokproj")
    project.rename("prose", "story")

    plan, _ = finish(plan_from([], {"config": "a.toml"}, project))
    save_plan(plan, Path("b.toml"))

    assert finish(project.train(plan)).outcome.tokenizer.merges == project.load("a").merges
    assert Path("b.toml").read_bytes() == Path("a.toml").read_bytes().replace(b"prose", b"story")
    assert "needs --project" in run("train --config a.toml")[0]
    project.delete("story")
    assert "lacks the text" in run("train --config a.toml --project p.tokproj")[0]


def test_a_plan_is_plain_data():
    plan, _ = finish(plan_from([Source(files=("other.txt",))], {"extend": "base", "add": 5}))

    assert vars(msgspec.json.decode(msgspec.json.encode(plan), type=Plan)) == vars(plan)


def test_train_prints_only_json_with_each_sources_share(run):
    sizes = {name: Path(name).stat().st_size for name in ("prose.txt", "other.txt")}
    for name in sizes:
        run(f"corpus {name} --project p.tokproj")

    plain = figures(run, "train prose.txt other.txt --vocab-size 300 --held-out 20% -o out")
    mixed = figures(run, "train --project p.tokproj --corpus prose --corpus other:4")

    expected = workbench.train(list(sizes), vocab_size=300, held_out=0.2)
    for key in ("vocab_size", "bytes_per_token", "held_out_share"):
        assert plain[key] == getattr(expected, key)
    prose, other = sizes.values()
    assert plain["shares"] == pytest.approx({it: sizes[it] / (prose + other) for it in sizes})
    assert mixed["shares"]["other"] == pytest.approx(4 * other / (prose + 4 * other))


@pytest.mark.parametrize(
    ("files", "options"),
    [
        ({"prose.txt": 1, "other.txt": 3}, {"vocab_size": 300, "document": "line"}),
        ("other.txt", {"extend": "base", "add": 9}),
        ("dev", {"parity": "dev", "vocab_size": 275}),
    ],
)
def test_a_stored_tokenizer_reruns_from_its_files(run, files, options, tmp_path, monkeypatch):
    tokenizer = workbench.train(files, **options)
    Project.open("p.tokproj", create=True).store("one", tokenizer)
    workbench.export(tokenizer, "out")
    monkeypatch.chdir("dev")

    assert "The vocabulary is the same." in run("train --project ../p.tokproj --rerun one")[2]
    for path in (tmp_path / "p.tokproj", *(tmp_path / "out").iterdir()):
        assert tmp_path.name.encode() not in path.read_bytes()


def test_the_hash_covers_every_block_in_order():
    texts = [f"the {number} " * 100_000 for number in range(8)]

    (source,) = workbench.train(texts=texts, vocab_size=258).record.sources

    assert source.sha256 == hashlib.sha256(join_documents(texts)).hexdigest()
    assert source.bytes == sum(map(len, texts))


def test_a_rerun_needs_the_same_text(run, prose_file):
    project = Project.open("p.tokproj", create=True)
    project.store("file", workbench.train("other.txt", vocab_size=300))
    project.store("texts", workbench.train(texts=PROSE, vocab_size=300))
    rerun = "train --project p.tokproj --rerun"

    Path("other.txt").write_text("Another text.")
    assert "other.txt has changed" in run(f"{rerun} file")[0]
    Path("other.txt").unlink()
    assert "no longer has" in run(f"{rerun} file")[0]
    assert "no longer has" in run(f"{rerun} texts")[0]
    assert project.corpora() == []
    run("corpus prose.txt --document line --project p.tokproj")
    assert "The vocabulary is the same." in run(f"{rerun} texts")[2]


def test_a_steered_run_keeps_what_it_learned_and_a_closed_one_nothing():
    def five_steps(trainer):
        yield from trainer.advance(5)
        yield Progress("Paused")

    project = Project.open("p.tokproj", create=True)
    plan, _ = finish(plan_from([Source(files=("prose.txt",))], {"vocab_size": 300}))
    job = project.train(plan, steer=five_steps)
    next(it for it in job if it.stage == "Paused")
    job.close()
    assert (project.corpora(), project.experiments()) == ([], [])

    saved = finish(project.train(plan, steer=five_steps))

    assert [it.vocab_size for it in saved.experiments] == [261]
    assert saved.corpora == project.corpora() != []


def test_a_run_on_samples_keeps_them(run):
    Path("long.txt").write_bytes("".join(PROSE * 9).encode())
    run("corpus long.txt --project p.tokproj")
    project = Project.open("p.tokproj")
    plan, _ = finish(plan_from([replace(project.corpus("long"), weight=2)], {}, project))

    saved = finish(project.train(on_samples(plan, 70_000)))

    ((name, weight),) = [(it.name, it.weight) for it in saved.experiments[0].corpora]
    assert (name, weight) == ("long, 70.0 kB sample", 2)
    assert 68_000 < saved.corpora[0].bytes <= 70_000


def test_texts_in_memory_have_no_plan_file():
    with pytest.raises(WorkbenchError, match="texts in memory"):
        workbench.train(texts=PROSE, save_config="plan.toml")
