"""Kills a process at work on a project, again and again. The arguments are a folder and a count.

Each victim is forked from this process, so none has to load the kernels. The last line of output
counts the stages in which they died.
"""

import json
import os
import random
import signal
import sqlite3
import sys
import time
from collections import Counter
from contextlib import closing
from itertools import count, pairwise
from pathlib import Path

from tests.support import PROSE, in_blocks, train
from workbench import Project
from workbench.base.jobs import finish
from workbench.families.settings import Settings
from workbench.text.blocks import join_documents
from workbench.training import run as training

SIZE = 330


def text_of(name):
    return [f"{name}\n", *PROSE]


def work(path, life, tell):
    for turn in count():
        name = f"{life}.{turn}"
        tell("opening")
        project = Project.open(path, create=True)
        tell("importing")
        corpus = finish(project.add_corpus(in_blocks(text_of(name), 700), name))
        tell("training", corpus=name)
        blocks = project.read([corpus])
        tokenizer = finish(training.train(blocks, Settings.from_options(vocab_size=SIZE)))
        tell("saving")
        project.store_all({f"{name} {part}": tokenizer for part in "abc"})
        tell("saving", experiment=f"{name} a")


def kill_once(path, life, chance, seconds_by_stage):
    """Return what the victim had reported."""
    reading, writing = os.pipe()
    if (victim := os.fork()) == 0:
        try:
            work(path, life, lambda stage, **done: os.write(writing, _line(stage, done)))
        finally:
            os._exit(1)
    os.close(writing)
    stage = chance.choice(sorted(seconds_by_stage))
    with os.fdopen(reading) as lines:
        reports = []
        while not reports or reports[-1]["stage"] != stage:
            reports.append(json.loads(next(lines)))
        time.sleep((1 if life == "timed" else chance.random()) * seconds_by_stage[stage])
        os.kill(victim, signal.SIGKILL)
        assert os.waitstatus_to_exitcode(os.waitpid(victim, 0)[1]) == -signal.SIGKILL
        return reports + [json.loads(line) for line in lines]


def _line(stage, done):
    return f"{json.dumps({'stage': stage, 'time': time.monotonic(), **done})}\n".encode()


def check(path, reports):
    project = Project.open(path)
    finish(project.remove_leftovers())
    corpora, experiments = project.corpora(), project.experiments()
    assert {it["corpus"] for it in reports if "corpus" in it} <= {it.name for it in corpora}
    assert {it["experiment"] for it in reports if "experiment" in it} <= {
        it.name for it in experiments
    }
    assert len(experiments) % 3 == 0
    for corpus in corpora[-3:]:
        stored = b"".join(block.data for block in project.read([corpus]))
        assert stored == join_documents(text_of(corpus.name))
    for experiment in experiments[-3:]:
        expected = train(text_of(experiment.corpora[0].name), vocab_size=SIZE)
        assert project.load(experiment.name).merges == expected.merges
    with closing(sqlite3.connect(path)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert connection.execute("PRAGMA foreign_key_check").fetchall() == []
        assert connection.execute("SELECT count(*) FROM corpora").fetchone() == (len(corpora),)


def main():
    folder, kills = Path(sys.argv[1]), int(sys.argv[2])
    chance, stages = random.Random(0), Counter()
    warm = Project.open(folder / "warm.tokproj", create=True)
    finish(warm.add_corpus(in_blocks(PROSE, 700), "warm"))
    warm.store("warm", train(PROSE, vocab_size=SIZE))
    # A longer life, to learn how long each stage takes on this machine.
    timed = kill_once(warm.path, "timed", chance, {"saving": 1})
    seconds = {a["stage"]: b["time"] - a["time"] for a, b in pairwise(timed[:5])}
    for life in range(kills):
        # Every fifth starts a new project, so that some die while they create it.
        if life % 5 == 0:
            path, reports = folder / f"{life}.tokproj", []
        reports += kill_once(path, life, chance, seconds if life % 5 else {"opening": 0.08})
        stages[reports[-1]["stage"]] += 1
        if path.exists() or any(it["stage"] != "opening" for it in reports):
            check(path, reports)
    print(json.dumps(stages))
