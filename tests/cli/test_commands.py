import json
import subprocess
import sys

import pytest

import workbench
from tests.support import PROSE, train
from tests.text.test_word_boundaries import words_in
from workbench.text import patterns


@pytest.fixture
def exported(tokenizer, tmp_path):
    workbench.export(tokenizer, tmp_path / "tok")
    return tokenizer


def test_corpus_counts(run):
    code, output, _ = run("corpus prose.txt --json")

    text = "".join(PROSE)
    assert code == 0
    figures = json.loads(output)
    assert (figures["documents"], figures["bytes"]) == (1, len(text.encode()))
    assert (figures["characters"], figures["words"]) == (len(text), len(text.split()))
    assert figures["distinct_words"] == len(set(words := words_in(text)))
    assert figures["top_words"][0] == {"word": "the", "count": words.count("the")}
    assert f"Distinct words {figures['distinct_words']}" in " ".join(
        run("corpus prose.txt")[1].split()
    )


def test_train_takes_the_same_options_as_python(run, prose_file):
    code, output, _ = run(
        "train prose.txt -o out --vocab-size 380 --split o200k --digits single --normalize nfkc "
        "--lowercase --strip-accents --special-token <a> --special-token <b> --ties first-seen "
        "--special-position last --min-frequency 2 --max-token-length 6 --held-out 10% "
        "--project p.tokproj --name mine"
    )

    expected = workbench.train(
        [prose_file],
        vocab_size=380,
        split="o200k",
        digits="single",
        normalize="nfkc",
        lowercase=True,
        strip_accents=True,
        special_tokens=["<a>", "<b>"],
        ties="first-seen",
        special_position="last",
        min_frequency=2,
        max_token_length=6,
        held_out=0.1,
    )
    assert code == 0
    assert "identical on" in output
    assert workbench.load("out").merges == expected.merges
    assert (
        workbench.Project.open("p.tokproj").load("mine").record.settings == expected.record.settings
    )


def test_a_project_from_import_to_export(run):
    assert run("corpus prose.txt --project p.tokproj --name Prose")[0] == 0
    assert run("train --corpus Prose --project p.tokproj --name a --vocab-size 400")[0] == 0
    assert run("train prose.txt --project p.tokproj --vocab-size 300")[0] == 0
    assert run("export a --project p.tokproj --format huggingface -o out --size 300")[0] == 0

    listing = json.loads(run("list p.tokproj --json")[1])
    assert [corpus["name"] for corpus in listing["corpora"]] == ["Prose"]
    assert [(e["name"], e["vocab_size"], e["corpora"]) for e in listing["experiments"]] == [
        ("a", 400, ["Prose"]),
        ("Prose, byte-bpe", 300, ["Prose"]),
    ]
    assert "Prose, byte-bpe" in run("list p.tokproj")[1]
    small = workbench.Project.open("p.tokproj").load("Prose, byte-bpe")
    assert workbench.load("out").merges == small.merges


def test_encode_and_decode_line_by_line(run, exported):
    lines = ["the cat's", "", " 猫\u2028\f<|endoftext|> "]

    code, output, _ = run("encode tok", stdin="\r\n".join(lines).encode("utf-8-sig"))

    assert code == 0
    assert [json.loads(row) for row in output.splitlines()] == [
        exported.encode(t).ids for t in lines
    ]
    assert run("decode tok", stdin=output.encode())[1] == "\n".join(lines) + "\n"
    assert json.loads(run("encode tok --pieces", stdin=b" the")[1]) == ["Ġthe"]
    assert 399 not in json.loads(run("encode tok --specials-as-text", stdin=b"<|endoftext|>")[1])


def test_evaluate_counts_the_tokens_of_each_line(run, exported):
    figures = json.loads(run("evaluate tok/tokenizer.json prose.txt --document line --json")[1])

    assert figures["tokens"] == sum(len(exported.encode(line).ids) for line in PROSE)
    assert figures["bytes_per_token"] == figures["bytes"] / figures["tokens"]
    assert len(run("encode tok prose.txt")[1].splitlines()) == len(PROSE)


def test_a_warning_goes_to_standard_error(run):
    code, output, remarks = run("train prose.txt -o out")

    assert code == 0
    assert "ran out" in remarks
    assert "ran out" not in output


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("train empty.txt", "corpus is empty: there is no text in empty.txt"),
        ("corpus empty.txt", "corpus is empty"),
        ("train absent.txt", "Cannot read absent.txt"),
        ("train prose.txt latin.txt", "latin.txt is not utf-8 text: line 1 has the byte 0xE9"),
        ("corpus prose.txt latin.txt", "--encoding"),
        ("train prose.txt --vocab-size 100", "below the minimum of 256"),
        ("train prose.txt --pattern (", "not a valid regular expression"),
        ("train prose.txt runs.txt --pattern (a|aa)+$", "ran away"),
        ("train prose.txt -o tok", "exists already"),
        ("train prose.txt -o out --special-token |", "cannot tell the special token"),
        ("train --corpus absent", "no corpus “absent”"),
        ("train", "Give either files"),
    ],
)
def test_a_refusal_names_its_cause_and_changes_no_project(
    run, exported, tmp_path, monkeypatch, command, cause
):
    monkeypatch.setattr(patterns, "SECONDS_PER_DOCUMENT", 0.05)
    (tmp_path / "empty.txt").touch()
    (tmp_path / "latin.txt").write_bytes(b"caf\xe9 noir")
    (tmp_path / "runs.txt").write_text("a" * 60 + "!")
    run("train prose.txt --vocab-size 260 --project old.tokproj")
    before = run("list old.tokproj --json")

    for project in ("old.tokproj", "new.tokproj"):
        message, output, _ = run(command, "--project", project)
        assert cause in message or ("--corpus" in command and "Cannot open new" in message)
        assert output == ""

    assert run("list old.tokproj --json") == before
    assert not (tmp_path / "new.tokproj").exists()


@pytest.mark.parametrize(
    ("stdin", "cause"),
    [(b"[1]\n1 2", "Line 2: expected a JSON array"), (b"[400]", "Line 1: 400 is not one of")],
)
def test_decode_names_the_bad_line(run, exported, stdin, cause):
    assert cause in run("decode tok", stdin=stdin)[0]


def test_a_refusal_is_one_line_and_a_failing_exit():
    command = [sys.executable, "-m", "workbench", "list", "absent.tokproj"]

    result = subprocess.run(command, capture_output=True, text=True)

    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.startswith("Error: Cannot open absent.tokproj")
    assert result.stderr.count("\n") == 1


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("bpe --end-of-word fused", {"end_of_word": "fused"}),
        ("sentencepiece-bpe --no-byte-fallback", {"byte_fallback": False}),
        (
            "wordpiece --score likelihood --drop-used-up",
            {"score": "likelihood", "drop_used_up": True},
        ),
        (
            "unigram --seed-pieces bpe --counts viterbi --pruning cutoff --cutoff 0.1%",
            {"seed_pieces": "bpe", "counts": "viterbi", "pruning": "cutoff", "cutoff": 0.001},
        ),
        (
            "unigram --prune-share 0.5 --character-coverage 0.9",
            {"prune_share": 0.5, "character_coverage": 0.9},
        ),
        ("word", {}),
        ("char", {}),
    ],
)
def test_every_algorithm_trains_exports_and_encodes(run, flags, options):
    assert run(f"train prose.txt -o out --vocab-size 350 --algorithm {flags}")[0] == 0

    options |= {"algorithm": flags.split()[0], "vocab_size": 350, "min_frequency": 2}
    expected = train(["".join(PROSE)], **options)
    output = run("encode out prose.txt")[1]
    assert list(map(json.loads, output.splitlines())) == [
        expected.encode(t[:-1]).ids for t in PROSE
    ]


def test_word_counts_and_the_advice_on_the_ratio(run, tmp_path):
    (tmp_path / "counts.txt").write_text("low 5\nlowest 2\nnewer 6\nwider 3\n")

    run("train counts.txt --word-counts --preset textbook --vocab-size 14 -o out")

    assert workbench.load("out").merges == [("e", "r"), ("er", "</w>")]
    assert "rare pairs" in run("train counts.txt --algorithm wordpiece --score ratio")[2]
    assert "has no option score" in run("train counts.txt --score ratio")[0]


def test_other_splits_on_the_command_line(run, exported):
    run("train prose.txt --algorithm unigram --vocab-size 350 --seed-from tok -o uni")
    unigram, text = workbench.load("uni"), PROSE[0].strip()

    def encode(flags):
        return json.loads(run(f"encode {flags}", stdin=text.encode())[1])

    assert encode("tok --dropout 0.3 --seed 4") == exported.encode(text, dropout=0.3, seed=4).ids
    assert encode("tok --longest-match") == exported.encode(text, longest_match=True).ids
    assert encode("uni --alpha 0.1 --seed 4") == unigram.encode(text, alpha=0.1, seed=4).ids
    assert encode("uni --nbest 3 --pieces") == [
        {"pieces": split.pieces, "probability": p} for split, p in unigram.nbest(text, 3)
    ]
    assert "has no nbest" in run("encode tok --nbest 2", stdin=b"a")[0]
