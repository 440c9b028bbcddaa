import threading

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from tests.reference import text as reference
from tests.support import NORMALIZERS, PROSE, any_text, as_list, in_blocks, invented_prose
from workbench.base.errors import WorkbenchError
from workbench.base.jobs import finish
from workbench.corpus.sources import blocks_of
from workbench.text import batches, word_set
from workbench.text.counting.count import count_words
from workbench.text.normalizer import Normalizer
from workbench.text.passages import HeldOut
from workbench.text.pipeline import Pipeline
from workbench.text.splits import NAMED_PATTERNS, pattern_for

DEFAULT = Pipeline.of(pattern_for("default"))

pipelines = st.builds(
    Pipeline.of,
    st.sampled_from([*NAMED_PATTERNS, r"\S+"]),
    st.one_of(st.just(Normalizer()), st.sampled_from(NORMALIZERS)),
    st.sampled_from([(), ("'s", "'", "s ")]),
    st.sampled_from(["kept", "prefixed", "dropped"]),
)


def count(blocks, pipeline=DEFAULT, held_out=0, **options):
    table = finish(count_words(blocks, pipeline, held_out=HeldOut(held_out), **options))
    return list(zip(as_list(table.words), table.counts.tolist(), strict=True)), table.totals


@given(st.lists(any_text, max_size=8), pipelines, st.integers(1, 30), st.integers(1, 3))
def test_counts_and_order_equal_the_reference(documents, pipeline, block_size, threads):
    documents.append("word")
    expected = reference.count_words(documents, pipeline)

    words, (totals, _) = count(in_blocks(documents, block_size), pipeline, threads=threads)

    assert words == [(word, [times, 0]) for word, times in expected.items()]
    assert totals.documents == len(documents)
    assert totals.bytes == len("".join(documents).encode())
    assert totals.words == sum(len(regex.findall(r"\S+", text)) for text in documents)


def test_words_that_share_their_first_bytes_stay_apart_as_the_table_grows():
    documents = [f"the same long start {n}{chr(0) * (n % 3)}" for n in range(100_000)] * 2

    words, _ = count(blocks_of(documents), Pipeline.of("(?s).+"))

    assert words == [(text.encode(), [2, 0]) for text in documents[:100_000]]


@pytest.mark.parametrize(
    "pipeline",
    [
        Pipeline.of(pattern_for("o200k")),
        Pipeline.of(pattern_for("cl100k"), Normalizer.of("nfkc", True), ("the of", "猫。")),
        Pipeline.of(pattern_for("whitespace"), spaces="prefixed"),
        Pipeline.of(pattern_for("bert"), spaces="dropped"),
    ],
    ids=["plain", "normalized", "prefixed", "dropped"],
)
def test_long_documents_stream_and_count_as_if_whole(pipeline, monkeypatch):
    monkeypatch.setattr(batches, "LONGEST_WHOLE_BYTES", 2000)
    # Neither a letter that normalizes to a mark nor a special token is a safe place to cut.
    documents = [
        "".join(invented_prose(4000, seed=seed)).replace("\n", "ﾞ,a,猫。") for seed in range(8)
    ]
    with pytest.MonkeyPatch.context() as never_cut:
        never_cut.setattr(batches, "LONGEST_WHOLE_BYTES", 10**9)
        whole = count(in_blocks(documents, 10**7), pipeline, held_out=0.02)
    parts = in_blocks(documents, 997)

    assert count(parts, pipeline, held_out=0.02) == whole
    assert all(side.documents for side in whole[1])
    longest = max(len(batch.data) for batch in batches.batches(parts, pipeline))
    assert longest < min(map(len, documents)) / 2


def test_held_out_share_is_near_what_was_asked_and_keeps_duplicates_together():
    lines = [f"line{n}" for n in range(20_000)]
    documents = [line + end for line in lines for end in ("\n", "")] + ["\n"] * 50

    words, (_, held_out) = count(blocks_of(documents), Pipeline.of(r"\w+"), held_out=0.05)

    assert held_out.documents / len(documents) == pytest.approx(0.05, abs=0.005)
    assert all(sorted(times) == [0, 2] for word, times in words if word != b"\n")


def test_words_that_are_only_held_out_come_last():
    words, _ = count(blocks_of(invented_prose(200, stems=2000)), held_out=0.3)
    in_training = [times[0] > 0 for _, times in words]

    assert in_training == sorted(in_training, reverse=True)
    assert not all(in_training)


def test_word_counts_as_people_type_them():
    lines = ["low 5\n", "\n", "  lower\t2 \n", "low,3\n", "a, 4\n", "never 0\n", "wide: 1"]

    words, (totals, _) = count(
        in_blocks(lines, 3), Pipeline.of(r"\S+", spaces="dropped"), word_counts=True
    )

    assert words == [(b"low", [8, 0]), (b"lower", [2, 0]), (b"a,", [4, 0]), (b"wide:", [1, 0])]
    assert (totals.words, totals.bytes) == (15, 24 + 10 + 8 + 5)
    with pytest.raises(WorkbenchError, match=r"line 2, is not a word and its count.*'low five'"):
        count(blocks_of(["word count", "low five"]), word_counts=True)


def test_closing_the_job_ends_its_threads():
    before = threading.active_count()
    job = count_words(in_blocks(PROSE, 50), DEFAULT, threads=3)
    next(job)
    assert threading.active_count() > before

    job.close()

    assert threading.active_count() == before


def test_limits_are_refused_by_name(monkeypatch):
    monkeypatch.setattr(batches, "LONGEST_UNCUT_BYTES", 100)
    with pytest.raises(WorkbenchError, match="no place where the pre-tokenizer can cut"):
        count(in_blocks(["a" * 500], 50))
    monkeypatch.setattr(word_set, "MOST_BYTES", 100)
    with pytest.raises(WorkbenchError, match="of distinct words"):
        count(blocks_of(PROSE))
