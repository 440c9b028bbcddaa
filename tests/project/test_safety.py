import json
import os
import shutil
import sys

import pytest
import sqlalchemy as sa

from tests.processes import COMMAND, run_python
from tests.project.test_project import contents, execute
from tests.support import PROSE, ROOT, in_blocks, invented_prose
from workbench import Project, WorkbenchError
from workbench.base.jobs import finish
from workbench.corpus.sources import blocks_of

_WITHOUT_CAPABILITIES = """
from ctypes import CDLL, c_uint32
version_3 = 0x20080522
assert CDLL(None).capset((c_uint32 * 2)(version_3, 0), (c_uint32 * 6)()) == 0
"""


def command(*arguments):
    """In a process that file permissions bind, even if this one is root's."""
    if sys.platform == "linux":
        return run_python(_WITHOUT_CAPABILITIES + COMMAND, *arguments)
    return run_python(COMMAND, *arguments)


@pytest.fixture
def filled(project, tokenizer):
    finish(project.add_corpus(blocks_of(PROSE), "prose"))
    project.store("first", tokenizer)
    return project


@pytest.mark.skipif(not hasattr(os, "fork"), reason="the victims are forked")
def test_a_kill_at_any_moment_leaves_all_finished_work_and_nothing_else(tmp_path):
    result = run_python("from tests.project.crashes import main; main()", tmp_path, 50)

    assert result.returncode == 0, result.stderr
    stages = json.loads(result.stdout)
    assert sum(stages.values()) == 50
    assert stages.keys() >= {"importing", "training", "saving"}


def test_removing_leftovers_spares_an_import_in_progress_but_not_its_copy(project, tmp_path):
    job = project.add_corpus(in_blocks(PROSE, 100), "prose")
    for _ in range(20):
        next(job)
    copy = Project.open(shutil.copy(project.path, tmp_path / "copy.tokproj"))

    for each in (Project.open(project.path), copy):
        finish(each.remove_leftovers())

    assert execute(copy.path, "SELECT count(*) FROM blocks") == [(0,)]
    assert finish(job).documents == len(PROSE)
    assert [path.name for path in project.path.parent.iterdir()] == [project.path.name]


def test_a_full_disk_is_named_and_changes_nothing(filled, tokenizer):
    ((pages,),) = execute(filled.path, "PRAGMA page_count")
    before = contents(filled.path)

    def limit(connection, _):
        connection.execute(f"PRAGMA max_page_count = {pages}")

    sa.event.listen(sa.Pool, "connect", limit)
    try:
        with pytest.raises(WorkbenchError, match="the disk is full"):
            finish(filled.add_corpus(blocks_of(invented_prose(5000)), "more"))
        with pytest.raises(WorkbenchError, match="the disk is full"):
            filled.store("second", tokenizer)
        assert contents(filled.path) == before
        assert finish(filled.profile(filled.corpus("prose"))).totals.documents == 400
    finally:
        sa.event.remove(sa.Pool, "connect", limit)


@pytest.mark.parametrize("is_migrated", [False, True])
def test_a_read_only_project_can_be_read_and_is_never_written(is_migrated, tmp_path, prose_file):
    path = tmp_path / "locked.tokproj"
    shutil.copy(ROOT / "tests" / "fixtures" / "format-3.tokproj", path)
    if is_migrated:
        Project.open(path)
    path.chmod(0o444)
    before = path.read_bytes()

    listing = command("list", path, "--json")
    refusal = command("train", prose_file, "--project", path)

    assert json.loads(listing.stdout)["experiments"][0]["name"] == "first"
    assert (refusal.returncode, refusal.stderr.count("\n")) == (1, 1)
    assert "read-only" in refusal.stderr
    assert path.read_bytes() == before


@pytest.mark.parametrize("damage", ["cut", *range(1, 14)])
def test_a_damaged_project_gets_a_message_and_is_not_written(filled, tokenizer, damage):
    data = bytearray(filled.path.read_bytes())
    if damage == "cut":
        del data[len(data) // 2 :]
    else:
        data[4096 * damage : 4096 * (damage + 1)] = b"\x55" * 4096
    filled.path.write_bytes(data)

    def use():
        project = Project.open(filled.path, create=True)
        project.load("first")
        project.store("second", tokenizer)

    with pytest.raises(WorkbenchError, match="damaged"):
        use()
    assert filled.path.read_bytes() == data


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE corpora SET totals = '{'",
        "UPDATE corpora SET totals = '[]'",
        "UPDATE experiments SET spec = '{}'",
        "DROP TABLE experiment_corpora",
        "PRAGMA user_version = 3",
    ],
)
def test_garbled_rows_get_a_message(filled, statement):
    execute(filled.path, statement)

    with pytest.raises(WorkbenchError, match="damaged"):
        Project.open(filled.path).load("first")
