import gzip
import json
import shlex
import tempfile
from pathlib import Path

import pytest

import workbench
from tests.support import PROSE, invented_prose, train
from workbench import Project, WorkbenchError
from workbench.project.command_line import command_for
from workbench.project.storage import experiments

OTHER = invented_prose(80, seed=1)


def test_reading_options_reach_every_command_and_python(run, tmp_path):
    rows = "id;body;kind\r\n1;café au lait;drink\r\n2;too;many;cells\r\n3;thé;drink\r\n"
    (tmp_path / "menu.dat").write_bytes(rows.encode("cp1252"))
    flags = "--file-type csv --encoding windows-1252 --column body --skip-bad-rows"

    _, output, remarks = run(f"corpus menu.dat --json {flags}")
    run(f"train menu.dat --vocab-size 260 --min-frequency 1 -o out {flags}")
    evaluation = json.loads(run(f"evaluate out menu.dat --json {flags}")[1])

    assert [json.loads(output)[key] for key in ("documents", "skipped_rows")] == [2, 1]
    assert "Skipped 1 bad row. The first bad row: menu.dat, line 3" in remarks
    assert evaluation["bytes"] == len("café au laitthé".encode())
    options = {"file_type": "csv", "encoding": "cp1252", "column": 2, "skip_bad_rows": True}
    with pytest.warns(UserWarning, match="Skipped 1 bad row"):
        tokenizer = workbench.train("menu.dat", vocab_size=260, min_frequency=1, **options)
    assert tokenizer.merges == workbench.load("out").merges
    assert tokenizer.merges == train(["café au lait", "thé"], vocab_size=260).merges


def test_standard_input_may_be_a_packed_table(run):
    data = gzip.compress(b'{"text": "one two"}\n{"text": "three"}')

    figures = json.loads(
        run("corpus - --file-type jsonl --project p.tokproj --json", stdin=data)[1]
    )

    assert [figures[key] for key in ("name", "documents", "words")] == ["standard input", 2, 3]
    stored = json.loads(run("corpus --project p.tokproj --json --corpus", "standard input")[1])
    assert stored.items() <= figures.items()


@pytest.fixture
def project(run, tmp_path):
    (tmp_path / "other.txt").write_bytes("".join(OTHER).encode())
    run("corpus prose.txt --project p.tokproj")
    run("corpus other.txt --project p.tokproj --name", "it's 12:30")
    return Project.open(tmp_path / "p.tokproj")


def test_weights_on_the_command_line_and_in_python(run, project):
    run(
        "train --project p.tokproj --vocab-size 400 --name w --corpus prose --corpus",
        "it's 12:30:9",
    )

    expected = train(PROSE + 9 * OTHER, vocab_size=400).merges
    assert project.load("w").merges == expected
    assert workbench.train({"prose.txt": 1, "other.txt": 9}, vocab_size=400).merges == expected
    (listed,) = json.loads(run("list p.tokproj --json")[1])["experiments"]
    plain = {"language": None, "role": "training"}
    assert listed["sources"] == [
        {"name": corpus.name, "sha256": corpus.sha256, "weight": weight} | plain
        for corpus, weight in zip(project.corpora(), (1, 9), strict=True)
    ]
    assert listed["settings"]["vocab_size"] == 400
    assert listed["program_version"] == workbench.__version__
    assert 0 < listed["counting_seconds"] < listed["seconds"]
    for weight in ("0", "1.5", "-2", "many", "9" * 30):
        assert "whole number from 1" in run(f"train --project p.tokproj --corpus prose:{weight}")[0]


def test_a_sample_is_the_same_from_files_a_project_and_python(run, project):
    run("train prose.txt --sample 5kB --seed 4 --vocab-size 330 -o out")
    run("train --project p.tokproj --corpus prose --sample 5kB --seed 4 --vocab-size 330 --name s")

    expected = workbench.train(texts=PROSE, sample=5000, seed=4, vocab_size=330)
    assert 4900 < expected.record.totals[0].bytes <= 5000
    assert workbench.load("out").merges == project.load("s").merges == expected.merges
    assert project.experiment("s").corpora[0].name == "prose, 5.0 kB sample 4"


@pytest.mark.parametrize(
    "options",
    [
        "--preset gpt2 --digits single --held-out 10% --min-frequency 2 --ties first-seen",
        r"--pattern '\w+|\s|[^\w\s]' --special-token '-$(x) y' --normalize nfkc --strip-accents",
        "--preset llama2 --no-byte-fallback --character-coverage 0.99",
        "--preset bert --drop-used-up --max-token-length 5",
        "--preset t5 --pruning cutoff --cutoff 0.001 --counts viterbi",
        "--algorithm unigram --seed-from seeds",
        "--algorithm char",
    ],
)
def test_an_experiment_copied_as_a_command_trains_itself_again(run, project, options):
    run("train prose.txt --project p.tokproj --name seeds --vocab-size 400")
    corpora = ["--corpus", "prose:2", "--corpus", "it's 12:30"]
    run("train --project p.tokproj --name first --vocab-size 330", *corpora, *shlex.split(options))
    first = project.load("first")

    program, *words = shlex.split(command_for(project.path, project.experiment("first"), first))
    code, *_ = run("", *words, "--name", "second")

    second = project.load("second")
    assert (program, code, second.vocab_size) == ("workbench", 0, first.vocab_size)
    assert second.pieces(range(second.vocab_size)) == first.pieces(range(first.vocab_size))
    assert second.record.settings == first.record.settings
    assert [it.weight for it in project.experiment("second").sources] == [2, 1]


def test_rerun_says_whether_the_vocabulary_is_the_same(run, project):
    run("train --project p.tokproj --corpus prose --name first --vocab-size 300")

    assert "The vocabulary is the same." in run("train --project p.tokproj --rerun first")[2]
    assert "takes no" in run("train --project p.tokproj --rerun first --lowercase")[0]


@pytest.mark.parametrize("source", ["prose.txt", "--corpus prose"])
def test_a_run_that_cannot_be_saved_is_saved_elsewhere(run, project, source, monkeypatch, tmp_path):
    def refuse_once(*arguments, **options):
        monkeypatch.setattr(experiments, "add_experiment", add_experiment)
        raise WorkbenchError("The disk is full.")

    add_experiment = experiments.add_experiment
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    expected = train(PROSE, vocab_size=300).merges

    monkeypatch.setattr(experiments, "add_experiment", refuse_once)
    message, *_ = run(f"train {source} --project p.tokproj --vocab-size 300 --name run")
    (rescued,) = Path(tmp_path).glob("*/rescued.tokproj")
    assert f"The disk is full. The tokenizer was saved as “run” in {rescued}" in message
    assert Project.open(rescued).load("run").merges == expected

    monkeypatch.setattr(experiments, "add_experiment", refuse_once)
    message, *_ = run(f"train {source} --project p.tokproj --vocab-size 300 -o out")
    assert "exported to out all the same" in message
    assert workbench.load("out").merges == expected
    assert project.experiments() == []
