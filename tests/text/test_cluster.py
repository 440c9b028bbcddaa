import socket
import sys

import psutil
import pytest
from distributed import Client

import workbench
from tests.support import in_blocks, invented_prose
from workbench.base.errors import WorkbenchError
from workbench.base.jobs import finish
from workbench.families.settings import Settings
from workbench.text.counting import cluster
from workbench.text.counting.count import count_words
from workbench.training import run as training

# Dask leaves some sockets to the garbage collector.
pytestmark = pytest.mark.filterwarnings("ignore::ResourceWarning")

TEXT = [line.replace("cat's", "<s>") for line in invented_prose(6000, stems=3000)]
OPTIONS = {"vocab_size": 1500, "held_out": 0.1, "ties": "first-seen", "special_tokens": ["<s>"]}


@pytest.fixture(autouse=True)
def _small_shards(monkeypatch):
    monkeypatch.setattr(cluster, "SHARD_BYTES", 10_000)


def assert_as_local(tokenizer):
    local = workbench.train(texts=TEXT, **OPTIONS)
    assert tokenizer.merges == local.merges
    assert tokenizer.record.totals == local.record.totals
    assert tokenizer.record.tokens.tolist() == local.record.tokens.tolist()


def test_the_clusters_vocabulary_equals_the_local_one(address):
    assert_as_local(workbench.train(texts=TEXT, scheduler=address, **OPTIONS))


def test_a_worker_that_is_killed_mid_count_changes_nothing(address):
    def kill_a_busy_worker_midway():
        for number, block in enumerate(in_blocks(TEXT, 4000)):
            if number == 40:
                victim, process = next(iter(processes.items()))
                # Frozen first, so that it dies with shards that it has not counted.
                process.suspend()
            elif number > 40 and not killed and client.processing()[victim]:
                process.kill()
                killed.append(number)
            yield block

    killed = []
    with Client(address, set_as_default=False) as client:
        client.wait_for_workers(2)
        pids = client.run(lambda: __import__("os").getpid())
        processes = {worker: psutil.Process(pid) for worker, pid in pids.items()}
        settings = Settings.from_options(**OPTIONS)
        tokenizer = finish(training.train(kill_a_busy_worker_midway(), settings, scheduler=address))

    assert killed
    assert_as_local(tokenizer)


def test_a_workers_refusal_arrives_as_it_is(address, monkeypatch):
    monkeypatch.setattr(cluster, "VERSION", "another")

    with pytest.raises(WorkbenchError, match=r"^A worker has version"):
        workbench.train(texts=TEXT, scheduler=address)


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECTION_SECONDS", 0.3)
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        silent = f"tcp://127.0.0.1:{unanswered.getsockname()[1]}"

        with pytest.raises(WorkbenchError, match=f"cluster at {silent}"):
            workbench.train(texts=TEXT, scheduler=silent)


def test_without_dask_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    pipeline = Settings.from_options().pipeline

    with pytest.raises(WorkbenchError, match=r"\[cluster\]"):
        finish(count_words(in_blocks(TEXT, 4000), pipeline, scheduler="anywhere"))
