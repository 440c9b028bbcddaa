import json

import pytest

import workbench
from tests.support import TRANSLATIONS, write_parallel


@pytest.fixture(autouse=True)
def _files(tmp_path, tokenizer):
    write_parallel(tmp_path / "dev", TRANSLATIONS, "{}.dev")
    workbench.export(tokenizer, tmp_path / "base")


def experiments(run):
    return {it["name"]: it for it in json.loads(run("list p.tokproj --json")[1])["experiments"]}


def test_tax_sums_line_by_line_without_line_ends(run, tokenizer):
    code, out, err = run("tax base dev --json --reference deu_Latn")

    tokens = {
        key: sum(len(tokenizer.encode(it)) for it in own) for key, own in TRANSLATIONS.items()
    }
    languages = json.loads(out)["languages"]
    assert (code, err) == (0, "")
    assert {key: it["tokens"] for key, it in languages.items()} == tokens
    assert languages["hin_Deva"]["premium"] == tokens["hin_Deva"] / tokens["deu_Latn"]


def test_tax_flags_what_is_lost(run):
    run("train dev/eng_Latn.dev --algorithm wordpiece -o narrow")

    code, out, err = run("tax narrow dev")

    assert code == 0
    assert out.splitlines()[1].startswith("hin_Deva (Hindi)")
    assert ["†" in line for line in out.splitlines()[1:4]] == [True, True, False]
    assert "loses text: in Hindi and German" in err


def test_tax_names_the_file_that_is_not_aligned(run, tmp_path):
    (tmp_path / "dev" / "fra_Latn.dev").write_text("Une ligne.\n")

    code, out, _ = run("tax base dev")

    assert ("fra_Latn.dev has 1" in code, out) == (True, "")


def test_evaluate_gives_every_metric_when_asked(run):
    plain, full = (
        json.loads(run(f"evaluate base prose.txt --json {it}")[1]) for it in ("", "--metrics")
    )

    assert full.items() > plain.items()
    assert (full["round_trip"], full["lossy"]) == (1, False)


@pytest.mark.parametrize("where", ["", "--project p.tokproj"])
def test_train_extends_and_reports(where, run, tokenizer, tmp_path):
    code, out, _ = run(
        f"train dev/hin_Deva.dev --extend base --add 9 --check-on prose.txt -o out {where}"
    )

    extended = workbench.load(tmp_path / "out")
    assert (code, extended.vocab_size) == (0, 409)
    assert extended.pieces(range(400)) == tokenizer.pieces(range(400))
    assert "Extending “base” by 9 tokens saves" in out
    assert "On “prose” it changes" in out


@pytest.mark.parametrize("where", ["", "--project p.tokproj"])
def test_train_with_parity_equals_the_python_function(where, run, tmp_path):
    code, *_ = run(f"train dev --parity dev --global-merges 3 --vocab-size 290 -o out {where}")

    folder = tmp_path / "dev"
    expected = workbench.train(folder, parity=folder, global_merges=3, vocab_size=290)
    assert (code, workbench.load(tmp_path / "out").merges) == (0, expected.merges)


def test_a_projects_parallel_set_serves_for_training_and_measuring(run):
    added = json.loads(run("corpus dev --parallel --project p.tokproj --name tiny --json")[1])
    train = "train --project p.tokproj"

    run(f"{train} --corpus tiny --corpus tiny/eng_Latn:10 --parity tiny --vocab-size 280 --name a")
    run(f"{train} --corpus tiny/hin_Deva --extend a --add 2 --check-on tiny/eng_Latn --name b")

    assert (added["name"], added["languages"]) == ("tiny", 3)
    sources = experiments(run)["a"]["sources"]
    assert [(it["language"], it["weight"]) for it in sources if it["role"] == "training"] == [
        ("deu_Latn", 1),
        ("hin_Deva", 1),
        ("eng_Latn", 10),
    ]
    for name in "ab":
        assert "The vocabulary is the same." in run(f"{train} --rerun {name}")[2]
    assert run("tax b tiny --project p.tokproj")[1] == run("tax b dev --project p.tokproj")[1]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("train prose.txt --extend base", "how many tokens to add"),
        ("train prose.txt --add 5", "name a tokenizer to extend"),
        ("train prose.txt --extend base --add 5 --lowercase", "takes its lowercase"),
        ("train prose.txt --parity dev", "not named after a language"),
        ("train dev --parity nowhere", "Cannot read nowhere"),
        ("train dev --parity nowhere --project p.tokproj", "neither a folder nor a parallel set"),
        ("train prose.txt --parity dev --project p.tokproj", "not named after a language"),
        ("train prose.txt --extend base --add 5 --check-on gone --project p.tokproj", "gone"),
        ("corpus dev --parallel", "needs --project"),
        ("tax base prose.txt", "prose.txt is not parallel text"),
    ],
)
def test_a_refusal_names_its_cause_and_leaves_no_project(command, cause, run, tmp_path):
    code, out, _ = run(command)

    assert (cause in code, out) == (True, "")
    assert not (tmp_path / "p.tokproj").exists()
