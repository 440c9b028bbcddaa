"""What the commands and Python give when no option says otherwise."""

import json
from pathlib import Path

import pytest

import workbench
from tests.support import PROSE, ROOT, data_path, hub_file, invented_prose
from workbench import WorkbenchError

pytestmark = pytest.mark.filterwarnings("ignore:The corpus ran out")

SMOL, GPT2 = "HuggingFaceTB/SmolLM2-135M-Instruct", "openai-community/gpt2"


def figures(run, command):
    return json.loads(run(command, "--json")[1])


def vocabulary(tokenizer):
    return tokenizer.pieces(range(tokenizer.vocab_size))


def as_paragraphs(lines):
    return "".join(line + "\n" * (at % 4 == 3) for at, line in enumerate(lines))


@pytest.mark.parametrize("name", [GPT2, SMOL])
@pytest.mark.parametrize("kind", ["novel", "source"])
def test_a_file_costs_what_its_library_says_wherever_it_lies(run, name, kind):
    from tokenizers import Tokenizer

    sources = b"".join(map(Path.read_bytes, sorted((ROOT / "workbench").rglob("*.py"))))
    data = data_path("books/pride_and_prejudice.txt").read_bytes() if kind == "novel" else sources
    Path("folder").mkdir()
    (path := Path("folder", "text.txt" if kind == "novel" else "code.py")).write_bytes(data)
    expected = Tokenizer.from_file(str(hub_file(name))).encode(data.decode()).ids
    tokenizer = workbench.load(hub_file(name))

    assert figures(run, f"evaluate {hub_file(name)} {path}")["tokens"] == len(expected)
    assert workbench.evaluate(tokenizer, "folder").tokens == len(expected)
    assert workbench.evaluate(tokenizer, path, metrics=True).tokens == len(expected)
    assert workbench.encode(tokenizer, path).ids.tolist() == expected


def test_a_file_is_one_text_and_its_lines_are_on_request(run):
    Path("paragraphs.txt").write_text(as_paragraphs(PROSE), "utf-8")

    assert ".ĊĊ" in vocabulary(workbench.train("paragraphs.txt", vocab_size=300))
    assert ".ĊĊ" not in vocabulary(workbench.train("paragraphs.txt", document="line"))
    assert figures(run, "corpus paragraphs.txt --document line")["documents"] == 500


def test_lines_and_a_minimum_of_one_give_the_merges_of_hugging_face(run):
    from tokenizers import ByteLevelBPETokenizer

    Path("text.txt").write_text(as_paragraphs(invented_prose(200, stems=900)), "utf-8")
    theirs = ByteLevelBPETokenizer()
    theirs.train("text.txt", vocab_size=9000, min_frequency=0, show_progress=False)

    run("train text.txt --split gpt2 --vocab-size 9000 --document line --min-frequency 1 -o out")

    merges = json.loads(theirs.to_str())["model"]["merges"]
    assert workbench.load("out").merges == [tuple(pair) for pair in merges]


def test_the_round_trip_judges_lines_and_tells_of_line_breaks_apart(run):
    from tokenizers import Tokenizer

    path, source = data_path("flores200/devtest/hin_Deva.txt"), "FacebookAI/xlm-roberta-base"
    theirs, lines = Tokenizer.from_file(str(hub_file(source))), path.read_text("utf-8").split("\n")
    exact = sum(theirs.decode(theirs.encode(line).ids) == line for line in lines if line)

    found = figures(run, f"evaluate {hub_file(source)} {path} --metrics")

    assert found["round_trip"] == exact / 1012 == pytest.approx(0.89, abs=0.005)
    assert found["line_breaks_survive"] is False


def test_wordpiece_goes_by_likelihood_and_warns_of_nothing(run):
    _, _, remarks = run("train prose.txt --algorithm wordpiece --vocab-size 200 -o out")

    chosen = workbench.train("prose.txt", algorithm="wordpiece", vocab_size=200, score="likelihood")
    assert vocabulary(workbench.load("out")) == vocabulary(chosen)
    assert remarks == ""


@pytest.mark.parametrize("algorithm", ["byte-bpe", "bpe", "sentencepiece-bpe", "wordpiece", "word"])
def test_what_occurs_once_is_not_learned(run, algorithm):
    Path("leak.txt").write_text("".join(PROSE) + "password=FAKEprodenvZZ\n", "utf-8")

    remarks = run(f"train leak.txt --algorithm {algorithm} -o out")[2]

    memorised = workbench.train("leak.txt", algorithm=algorithm, min_frequency=1)
    assert "prodenvZZ" in "".join(vocabulary(memorised))
    assert not any("FAKE" in piece or "ZZ" in piece for piece in vocabulary(workbench.load("out")))
    assert "--min-frequency 1" in remarks


def test_the_textbook_preset_learns_what_occurs_once():
    assert "once</w>" in vocabulary(workbench.train(texts=["once"], preset="textbook"))


def write_corpus(shape, lines):
    if shape == "table":
        rows = (as_paragraphs(lines[at : at + 1500]) for at in range(0, len(lines), 1500))
        text = "".join(json.dumps({"text": row}) + "\n" for row in rows)
        files = {"rows.jsonl": text}
    elif shape == "unequal files":
        files = {"book.txt": as_paragraphs(lines[3:]), "note.txt": "".join(lines[:3])}
    else:
        text = {"paragraphs": as_paragraphs(lines), "lines": "".join(lines)}
        files = {"text.txt": text.get(shape, "".join(lines).replace("\n", " "))}
    (folder := Path(f"{len(lines)}")).mkdir()
    for name, text in files.items():
        (folder / name).write_text(text, "utf-8")
    return folder


@pytest.mark.parametrize("shape", ["paragraphs", "lines", "one line", "unequal files", "table"])
def test_the_held_out_share_is_near_what_was_asked_and_repeats_do_not_flatter(run, shape):
    lines = invented_prose(18_000, stems=4000)
    once, thrice = write_corpus(shape, lines), write_corpus(shape, lines * 3)

    output = run(f"train {once} --held-out 10% --vocab-size 1500 --project p.tokproj")[1]

    (listed,) = figures(run, "list p.tokproj")["experiments"]
    assert 0.07 < listed["held_out_share"] < 0.13
    assert f"Held out {listed['held_out_share']:.1%}" in " ".join(output.split())
    tripled = workbench.train(thrice, held_out=0.1, vocab_size=1500)
    assert tripled.bytes_per_token == pytest.approx(listed["bytes_per_token"], rel=0.005)
    assert tripled.held_out_share == pytest.approx(listed["held_out_share"], abs=0.005)


def test_counted_words_are_learned_as_they_stand_in_running_text(run):
    Path("counts.txt").write_text("the 50\ncat 20\n")

    run("train counts.txt --word-counts -o out")

    assert workbench.load("out").encode(" the cat").pieces == ["Ġthe", "Ġcat"]
    for algorithm, piece in [("sentencepiece-bpe", "▁cat"), ("bpe", "cat</w>")]:
        tokenizer = workbench.train("counts.txt", word_counts=True, algorithm=algorithm)
        assert tokenizer.encode("the cat").pieces[1:] == [piece]


@pytest.mark.parametrize(
    ("options", "flag"),
    [
        ("--algorithm word --vocab-size 20", "†"),
        ("--strip-accents", "†"),
        ("--algorithm wordpiece", "*"),
        ("--lowercase", "*"),
        ("--normalize nfc", ""),
        ("--algorithm unigram --vocab-size 400", ""),
    ],
)
def test_every_figure_of_cost_carries_its_flag(run, options, flag):
    trained = run(f"train prose.txt {options} --project p.tokproj --name a")[1]
    tokenizer = workbench.Project.open("p.tokproj").load("a")
    shown = (
        f" {flag} {tokenizer.bytes_per_token:.3f}" if flag else f"{tokenizer.bytes_per_token:.3f}"
    )

    commands = ["list p.tokproj", "evaluate a prose.txt --project p.tokproj"]
    outputs = [trained, *(run(it)[1] for it in (*commands, f"{commands[1]} --metrics"))]

    assert all(shown in output for output in outputs)
    assert all({"†", "*"} & set(output) == set(flag) for output in outputs)
    assert tokenizer.flag == workbench.evaluate(tokenizer, "prose.txt").flag == flag


def test_a_smaller_size_earns_a_graver_flag():
    tokenizer = workbench.train(texts=PROSE, algorithm="word", min_frequency=1)

    assert (tokenizer.flag, tokenizer.at_size(20).flag) == ("*", "†")


@pytest.mark.parametrize("brackets", ["<|{}|>", "<{}>", "[{}]", "<<{}>>", "<｜{}｜>", "__{}__"])
def test_usual_names_get_their_roles_in_any_brackets(run, brackets):
    tokens = {f"{name}_token": brackets.format(name.upper()) for name in ("bos", "eos", "pad")}
    options = [f"--special-token={token}" for token in ("<|sep|>", "mask", *tokens.values())]

    run("train prose.txt --vocab-size 300 -o out", *options)

    config = json.loads(Path("out/tokenizer_config.json").read_bytes())
    assert {key: config[key] for key in config if key.endswith("_token")} == tokens


def test_a_special_token_joins_those_of_a_preset(run):
    five = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]

    run("train prose.txt --preset bert --special-token [NEW] --special-token [CLS] -o out")

    assert workbench.load("out").pieces(range(6)) == [*five, "[NEW]"]
    reordered = workbench.train("prose.txt", preset="bert", special_tokens=five[::-1])
    assert reordered.pieces(range(5)) == five[::-1]


@pytest.mark.parametrize("typed", ["<s>,</s>", "<s> </s>", "[CLS]; [SEP]", '["<s>", "</s>"]'])
def test_a_list_is_not_one_special_token(run, typed):
    assert "repeat --special-token" in run("train prose.txt --special-token", typed)[0]
    assert "is a list" in run("encode prose.txt --special-token", typed)[0]
    with pytest.raises(WorkbenchError, match="is a list"):
        workbench.train("prose.txt", special_tokens=typed)


def test_one_special_token_may_hold_a_comma_or_a_space():
    tokens = ["<a,b>", "<end of turn>", "<a><b>"]

    assert workbench.train(texts=PROSE, special_tokens=tokens).pieces(range(3)) == tokens


def test_words_are_listed_by_unicode_word_boundaries(run):
    found = figures(run, f"corpus {data_path('books/pride_and_prejudice.txt')} --top 9000")

    counts = {row["word"]: row["count"] for row in found["top_words"] if "Darcy" in row["word"]}
    assert counts == {"Darcy": 373, "Darcy's": 44}


def test_a_run_whose_export_fails_its_check_is_not_lost(run, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    # The library's ss takes ß, and ours does not. Only a merge that the corpus teaches shows it.
    Path("feet.txt").write_text("Fuß an Fuß\n" * 9, "utf-8")

    message = run(r"train feet.txt --pattern (?i:ss)|\s -o out")[0]

    (rescued,) = tmp_path.glob("workbench-*/rescued.tokproj")
    assert "--allow-differences" in message
    assert str(rescued) in message
    assert workbench.Project.open(rescued).load("byte-bpe").merges
    assert not Path("out").exists()
