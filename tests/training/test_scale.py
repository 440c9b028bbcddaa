import re

import pytest

import workbench
from tests.support import PROSE, invented_prose, train
from workbench.base.errors import WorkbenchError
from workbench.base.jobs import finish
from workbench.corpus.sources import blocks_of
from workbench.families.catalogue import ALGORITHMS
from workbench.families.settings import Settings
from workbench.text.blocks import LARGEST_WEIGHT
from workbench.training import memory
from workbench.training import run as training


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_counts_above_32_bits_are_right(algorithm):
    documents, settings = PROSE * 30, Settings.from_options(algorithm=algorithm, vocab_size=380)
    heavy = (block._replace(weight=LARGEST_WEIGHT) for block in blocks_of(documents))

    once, many = (finish(training.train(it, settings)) for it in (blocks_of(documents), heavy))

    counted = workbench.evaluate(many, texts=documents).tokens
    (tokens,) = many.record.tokens[many.record.sizes == many.vocab_size, 0]
    assert tokens == LARGEST_WEIGHT * counted > 2**32
    assert many.record.totals[0].bytes == LARGEST_WEIGHT * once.record.totals[0].bytes
    # Unigram's estimates depend on the counts' size, and not only on their ratios.
    if algorithm != "unigram":
        counts = many.record.steps["count"]
        assert counts.tolist() == (LARGEST_WEIGHT * once.record.steps["count"]).tolist()
        assert counts.max() > 2**32


def test_a_run_too_large_for_memory_is_refused_early_with_a_sample_that_fits(monkeypatch, tmp_path):
    path = tmp_path / "wordy.txt"
    path.write_text("".join(invented_prose(150_000, stems=200_000)), encoding="utf-8")
    monkeypatch.setenv(memory.LIMIT_VARIABLE, "12MB")

    with pytest.raises(WorkbenchError, match=r"at least .* MB of memory, and 12\.0 MB") as refusal:
        workbench.train(path, vocab_size=300, threads=1)

    (sample,) = re.findall(r"--sample (\S+B)", str(refusal.value))
    assert workbench.train(path, vocab_size=300, sample=sample).vocab_size == 300


def test_without_room_for_any_sample_none_is_offered(monkeypatch):
    monkeypatch.setenv(memory.LIMIT_VARIABLE, "1kB")

    with pytest.raises(WorkbenchError, match="Close other programs"):
        train(PROSE)


def test_a_containers_limit_counts(monkeypatch, tmp_path):
    (tmp_path / "memory.max").write_text("9000\n")
    (tmp_path / "memory.stat").write_text("file 5000\nanon 1000\n")
    monkeypatch.setattr(memory, "CONTAINER", tmp_path)

    assert memory.free_bytes() == 8000
    (tmp_path / "memory.max").write_text("max\n")
    assert memory.free_bytes() > 10**6
