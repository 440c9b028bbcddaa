import os
import subprocess
import sys

import pytest

from workbench.base.staging import clear_leftovers, move_into_place, staging_in

_WRITER = """
import sys
from pathlib import Path
from workbench.base.staging import staging_in

with staging_in(Path(sys.argv[1])) as staging:
    (staging / "half").write_text("written")
    print(flush=True)
    input()
"""


def test_nothing_stays_after_a_failure(tmp_path):
    def write():
        with staging_in(tmp_path) as staging:
            (staging / "half").write_text("written")
            raise KeyError

    with pytest.raises(KeyError):
        write()

    assert list(tmp_path.iterdir()) == []


def test_a_writers_folder_is_cleared_only_once_it_is_dead(tmp_path):
    command = [sys.executable, "-c", _WRITER, tmp_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        writer.stdout.readline()
        clear_leftovers(tmp_path)
        writer.kill()
    assert len(list(tmp_path.glob("*/half"))) == 1

    with staging_in(tmp_path):
        pass

    assert list(tmp_path.iterdir()) == []


def test_writers_in_one_process_leave_each_other_alone(tmp_path):
    with staging_in(tmp_path) as first, staging_in(tmp_path) as second:
        assert (first.is_dir(), second.is_dir(), first == second) == (True, True, False)


def test_the_users_own_hidden_files_stay(tmp_path):
    (tmp_path / ".workbench-notes").mkdir()
    (tmp_path / ".workbench-notes.lock").touch()

    clear_leftovers(tmp_path)

    assert len(list(tmp_path.iterdir())) == 2


def test_a_missing_folder_is_not_created(tmp_path):
    with pytest.raises(FileNotFoundError), staging_in(tmp_path / "missing"):
        pass

    assert list(tmp_path.iterdir()) == []


@pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="Only root gives files away.")
def test_a_replaced_file_hands_on_its_owner_and_permissions(tmp_path):
    staged, target = tmp_path / "staged", tmp_path / "target"
    staged.write_text("new")
    target.touch(0o600)
    os.chown(target, 12, 34)

    move_into_place(staged, target)

    status = target.stat()
    assert (status.st_uid, status.st_gid, status.st_mode & 0o777) == (12, 34, 0o600)
    assert target.read_text() == "new"
