import json
import os

import pytest

import workbench
from tests.gui.monkey import Monkey
from tests.gui.panels.test_formats import with_a_step_that_we_lack
from tests.support import PROSE, TRANSLATIONS, write_parallel

SEEDS = range(*map(int, os.environ.get("RANDOM_SEEDS", "2").split(":")))


@pytest.mark.parametrize("seed", SEEDS)
def test_random_use_leaves_no_error_and_nothing_stale(
    seed, trained, tokenizer, prose_file, tmp_path, caplog
):
    with workbench.Project.open(tmp_path / "other.tokproj", create=True) as other:
        other.store("stored", tokenizer)
    own = workbench.export(tokenizer, tmp_path / "own").files[0]
    foreign = with_a_step_that_we_lack(tokenizer, tmp_path)
    (tmp_path / "foreign.json").write_bytes(json.dumps(foreign).encode())
    (tmp_path / "short.txt").write_bytes("".join(PROSE[:40]).encode())
    plans = {
        "plain": 'files = ["short.txt"]\nvocab_size = 300',
        "extend": 'files = ["short.txt"]\nextend = "./own"\nadd = 5',
        "parity": 'files = ["t"]\nparity = "./t"\nvocab_size = 270',
        "bad": 'files = ["short.txt"]\nvocab_size = "many"',
    }
    for name, text in plans.items():
        (tmp_path / f"{name}.toml").write_text(text)
    monkey = Monkey(
        trained,
        seed,
        projects=[trained.workspace.project.path, other.path],
        corpora=[prose_file, tmp_path / "short.txt", write_parallel(tmp_path / "t", TRANSLATIONS)],
        tokenizers=[own, tmp_path / "foreign.json"],
        plans=[tmp_path / f"{name}.toml" for name in plans],
    )

    for _ in range(6):
        monkey.play(25)
        monkey.audit()
    monkey.undo_and_redo_all()
    monkey.audit()

    assert [record.exc_info for record in caplog.records if record.name == "workbench"] == []
