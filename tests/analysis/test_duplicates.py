import json
import random
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

import workbench
from tests.support import data_path, in_blocks, train
from workbench.analysis.corpus.duplicates import find_duplicates
from workbench.base.jobs import finish
from workbench.corpus.writing import write_corpus
from workbench.text import overlap


def random_lines(count, length=70, seed=0):
    chance = random.Random(seed)
    return [
        "".join(chance.choices(string.ascii_lowercase + "é猫 ", k=length)) + ".\n"
        for _ in range(count)
    ]


LINES = random_lines(600)


def thrice(lines):
    return [f"{prefix} {line}" for line in lines for prefix in ("[1]", "Re:", ">>")]


def cleaned(documents, size=50):
    blocks = in_blocks(documents, size)
    found = finish(find_duplicates(lambda: blocks, 10))
    data = b"".join(it.data for it in found.without(blocks))
    return found, [it.decode() for it in data.split(b"\xff")[:-1]]


def test_a_line_with_other_spaces_is_a_near_duplicate():
    line = "a b c d e f g h i j k l m n o p\n"

    assert cleaned([line, line.replace(" ", "\u00a0"), line.replace(" ", "\t")])[1] == [line]


@given(
    st.lists(st.lists(st.sampled_from(LINES[:6]), min_size=1, max_size=5), max_size=5),
    st.integers(1, 200),
)
def test_only_the_first_of_equal_lines_stays(documents, size):
    seen = set()
    expected = [
        "".join(it for it in lines if not (it in seen or seen.add(it))) for lines in documents
    ]

    found, kept = cleaned([*map("".join, documents)], size)

    assert kept == [*filter(None, expected)]
    assert found.figures["exact"] == sum(map(len, documents)) - len(seen)
    assert found.figures["bytes"] - found.figures["removed_bytes"] == len("".join(kept).encode())


def test_lines_with_different_prefixes_are_near_duplicates():
    found, kept = cleaned(["".join(thrice(LINES))], 5000)

    assert kept == ["".join(f"[1] {line}" for line in LINES)]
    assert (found.figures["exact"], found.figures["near"]) == (0, 1200)
    assert found.groups.rows[0] == (2, f"[1] {LINES[0].strip()}", f"Re: {LINES[0].strip()}")


def test_short_lines_go_only_with_a_whole_copy():
    first = f"{{\n{LINES[0]}\n}}\n{LINES[1]}}}\n"
    second = f"{LINES[2]}}}\n{LINES[0]}new\n"

    assert cleaned([first, first, second, "hi", "hi", "\n", "\n"])[1] == [
        first,
        f"{LINES[2]}}}\nnew\n",
        "hi",
        "\n",
        "\n",
    ]


def test_very_long_lines_in_a_small_alphabet_are_not_taken_for_each_other():
    chance = random.Random(0)
    lines = ["".join(chance.choices("abcdefg", k=100_000)) for _ in range(4)]

    assert cleaned([*lines, "x " + lines[0]], 10**6)[1] == lines


@pytest.mark.parametrize("size", [1, 3, 100])
def test_a_corpus_is_written_as_text_or_rows_whatever_its_blocks(size, tmp_path):
    documents = ['a "b"\n', "", "猫\nc", "d\n\n"]

    for name in ("a.txt", "a.jsonl"):
        finish(write_corpus(in_blocks(documents, size), tmp_path / name))

    assert (tmp_path / "a.txt").read_bytes().decode() == 'a "b"\n\n猫\nc\nd\n\n'
    rows = (tmp_path / "a.jsonl").read_bytes().splitlines()
    assert [json.loads(row)["text"] for row in rows] == documents


def test_the_command_writes_a_file_and_a_corpus_and_spares_its_input(run, tmp_path):
    (tmp_path / "a.txt").write_bytes("".join(thrice(LINES)).encode())

    _, output, _ = run("deduplicate a.txt -o clean.txt --project p.tokproj --json")

    (corpus,) = workbench.Project.open(tmp_path / "p.tokproj").corpora()
    assert json.loads(output)["name"] == corpus.name == "a without duplicates"
    assert (
        corpus.bytes
        == (tmp_path / "clean.txt").stat().st_size
        == len("".join(thrice(LINES)[::3]).encode())
    )
    assert "is an input" in str(run("deduplicate a.txt -o a.txt --overwrite")[0])
    assert "exists already" in str(run("deduplicate a.txt -o clean.txt")[0])
    assert "Say where" in str(run("deduplicate a.txt")[0])


@pytest.mark.parametrize("most_prints", [200, 1 << 18])
def test_training_warns_of_near_duplicates_and_the_project_remembers(
    most_prints, monkeypatch, tmp_path
):
    monkeypatch.setattr(overlap, "_MOST_PRINTS", most_prints)
    lines = random_lines(2000, 100)

    plain, flattered = (train(it, vocab_size=260, held_out=0.3) for it in (lines, thrice(lines)))

    assert (plain.record.overlap, plain.record.warnings) == (0, [])
    # Each held-out line has two copies, of which at least one is trained on with a chance of 91%.
    assert 0.75 < flattered.record.overlap <= 1
    with workbench.Project.open(tmp_path / "p.tokproj", create=True) as project:
        assert "flatters" in project.load(project.store("a", flattered)).record.warnings[0]


def test_a_comparison_on_the_held_out_part_repeats_the_warning(run, tmp_path):
    (tmp_path / "a.txt").write_bytes("".join(thrice(random_lines(1000, 100))).encode())

    _, _, remarks = run(
        "train a.txt --vocab-size 260 --held-out 10% --project p.tokproj --name one"
    )
    _, output, _ = run("compare one --on a --project p.tokproj")

    assert "flatters its figures" in remarks
    assert "flatters its figures" in output


def test_removing_near_duplicates_makes_the_held_out_figure_honest(tmp_path):
    text = data_path("books/pride_and_prejudice.txt").read_text("utf-8")
    lines = [f"{line}\n" for line in text.split("\n") if line]
    random.Random(0).shuffle(lines)
    seen, unseen = thrice(lines[:1500]), thrice(lines[1500:])[::3]

    def flattery(documents):
        tokenizer = train(documents, vocab_size=8000, held_out=0.1, min_frequency=2)
        honest = workbench.evaluate(tokenizer, texts=unseen).bytes_per_token
        return tokenizer.bytes_per_token / honest - 1, bool(tokenizer.record.flattery)

    workbench.deduplicate(texts=seen, output=tmp_path / "clean.jsonl")
    clean = [json.loads(it)["text"] for it in (tmp_path / "clean.jsonl").read_bytes().splitlines()]

    (before, was_warned), (after, is_warned) = flattery(seen), flattery(clean)
    assert (before > 0.02, was_warned) == (True, True)
    assert (abs(after) < 0.02, is_warned) == (True, False)
