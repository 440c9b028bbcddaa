"""Saving never puts a file in the place of something that is not one."""

import os

import pytest

import workbench
from tests.support import PROSE, train
from workbench.base.errors import WorkbenchError
from workbench.base.jobs import finish

pytestmark = pytest.mark.skipif(os.name != "posix", reason="It makes links and named pipes.")

OBSTACLES = {
    "link": (lambda path: path.symlink_to("mine"), "a link"),
    "broken link": (lambda path: path.symlink_to("gone"), "a link"),
    "pipe": (lambda path: os.mkfifo(path), "a device or a pipe"),
    "folder": (lambda path: path.mkdir(), "a folder"),
}


@pytest.fixture(scope="module")
def tokenizer():
    return train(PROSE, vocab_size=300)


def refused_at(target, obstacle, save):
    make, cause = OBSTACLES[obstacle]
    (mine := target.with_name("mine")).write_text("mine")
    make(target)
    before = {path.name: path.lstat().st_ino for path in target.parent.iterdir()}

    with pytest.raises(WorkbenchError, match=f"{target.name}: it is {cause}, not a file"):
        save()

    assert {path.name: path.lstat().st_ino for path in target.parent.iterdir()} == before
    assert mine.read_text() == "mine"


@pytest.mark.parametrize("obstacle", OBSTACLES)
@pytest.mark.parametrize("overwrite", [False, True])
def test_an_export_leaves_it_alone(tokenizer, obstacle, overwrite, tmp_path):
    refused_at(
        tmp_path / "tokenizer_config.json",
        obstacle,
        lambda: workbench.export(tokenizer, tmp_path, overwrite=overwrite),
    )


@pytest.mark.parametrize("obstacle", OBSTACLES)
def test_a_copy_of_the_project_leaves_it_alone(obstacle, tmp_path):
    target = tmp_path / "copy.tokproj"
    with workbench.Project.open(tmp_path / "open.tokproj", create=True) as project:
        refused_at(target, obstacle, lambda: finish(project.save_copy(target)))


def test_a_new_project_leaves_a_broken_link_alone(tmp_path):
    target = tmp_path / "new.tokproj"
    refused_at(target, "broken link", lambda: workbench.Project.open(target, create=True))


@pytest.mark.parametrize("obstacle", ["pipe", "folder"])
def test_only_a_file_is_opened_as_a_project(obstacle, tmp_path):
    make, _ = OBSTACLES[obstacle]
    make(tmp_path / "new.tokproj")

    with pytest.raises(WorkbenchError, match="it is not a project file"):
        workbench.Project.open(tmp_path / "new.tokproj", create=True)


def test_a_linked_folder_is_written_into(tokenizer, tmp_path):
    (tmp_path / "real").mkdir()
    (tmp_path / "link").symlink_to("real")

    workbench.export(tokenizer, tmp_path / "link")

    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "real" / "tokenizer.json").is_file()
