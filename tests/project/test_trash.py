import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.support import ROOT, TRANSLATIONS, write_parallel
from workbench import Project, WorkbenchError
from workbench.base.jobs import finish


@pytest.fixture
def project(run, tmp_path):
    write_parallel(tmp_path / "dev", TRANSLATIONS)
    run("corpus dev --parallel --project p.tokproj")
    run("train prose.txt --vocab-size 400 --special-token <hush> --project p.tokproj --name one")
    return Project.open(tmp_path / "p.tokproj")


@pytest.fixture
def listing(run):
    return lambda: json.loads(run("list p.tokproj --json")[1])


def blobs(project):
    query = "SELECT data FROM blocks UNION ALL SELECT arrays FROM experiments"
    with closing(sqlite3.connect(project.path)) as connection:
        return [blob for (blob,) in connection.execute(query)]


def traces(blobs, path):
    """A blob is spread over pages, so short parts of it are looked for."""
    parts = [blob[at : at + 24] for blob in blobs for at in range(16, len(blob) - 24, 24)]
    data = path.read_bytes()
    return sum(part in data for part in [*parts, b"<hush>", b"prose", b"hin_Deva"])


def test_all_that_is_deleted_comes_back_whole(project, run, listing):
    before = listing()

    deleted = json.loads(run("delete p.tokproj prose dev one --json")[1])["deleted"]

    assert [it["kind"] for it in deleted] == ["corpus", "set", "experiment"]
    assert listing() == {"corpora": [], "experiments": [], "trash": deleted}
    assert "In the trash" in run("list p.tokproj")[1]
    assert run("restore p.tokproj one dev prose")[0] == 0
    assert listing() == before
    assert "is the same" in run("train --project p.tokproj --rerun one")[2]


def test_a_name_that_was_taken_meanwhile_gets_a_number(project, run):
    project.delete("prose", "dev", "one")
    run("corpus dev --parallel --project p.tokproj")
    run("train prose.txt --vocab-size 300 --project p.tokproj --name one")

    restored = project.restore("prose", "dev", "one")

    assert [it.name for it in restored] == ["prose (2)", "dev (2)", "one (2)"]
    assert project.corpus("dev (2)/hin_Deva").parallel_set == "dev (2)"
    assert [it.name for it in project.experiment("one (2)").corpora] == ["prose (2)"]


def test_one_language_returns_to_its_set(project, listing):
    before = listing()

    project.delete("dev/hin_Deva")
    project.restore("dev/hin_Deva")

    assert listing() == before


def test_the_last_one_deleted_is_restored_first(project, tokenizer):
    project.delete("one")
    second = project.store("one", tokenizer)
    project.delete("one")

    assert project.restore("one") == [second]
    assert [it.name for it in project.trash()] == ["one"]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("delete p.tokproj one absent", "no corpus, set or experiment “absent”"),
        ("restore p.tokproj one", "The trash has no"),
        ("rename p.tokproj prose dev/eng_Latn", "already among"),
        ("rename p.tokproj dev prose", "already among"),
        ("delete p.tokproj one --kind corpus", "no corpus “one”"),
        ("delete p.tokproj one --kind thing", "Choose from"),
    ],
)
def test_one_bad_name_changes_nothing(project, run, listing, command, cause):
    before = listing()

    assert cause in run(command)[0]
    assert listing() == before


def test_a_shared_name_needs_its_kind(project, run):
    assert run("rename p.tokproj one prose")[1] == "Renamed “one” to the experiment “prose”.\n"

    assert "--kind corpus" in run("delete p.tokproj prose")[0]
    assert run("delete p.tokproj prose --kind experiment")[0] == 0
    assert (project.experiments(), project.corpus("prose").documents) == ([], 1)


def test_emptying_the_trash_removes_the_bytes(project, run):
    stored, size = blobs(project), project.path.stat().st_size
    one, *_ = project.delete("one", "prose", "dev")
    assert traces(stored, project.path) > 100

    assert run("empty-trash p.tokproj")[0] == 0

    assert (project.trash(), traces(stored, project.path)) == ([], 0)
    assert project.path.stat().st_size < size
    with pytest.raises(WorkbenchError, match="the trash has been emptied"):
        project.restore(one)


def test_a_copy_leaves_the_trash_out(project, tmp_path):
    stored, copy = blobs(project), tmp_path / "copy.tokproj"
    project.delete("one", "prose", "dev")

    finish(project.save_copy(copy))

    assert (Project.open(copy).trash(), traces(stored, copy)) == ([], 0)
    assert len(project.trash()) == 3


@pytest.mark.parametrize("name", ["one", "prose", "dev"])
def test_a_description_can_be_undone_and_redone(project, listing, name):
    (old,) = project.restore(*project.delete(name))
    before = listing()

    new = project.set_details(old, name="other", note="A note.")
    after = listing()

    assert (new.name, new.note) == ("other", "A note.")
    project.revert(old)
    assert listing() == before != after
    project.revert(new)
    assert listing() == after


def test_a_migrated_project_has_a_trash(tmp_path):
    project = Project.open(shutil.copy(ROOT / "tests/fixtures/format-3.tokproj", tmp_path))
    tokenizer = project.load("first")

    project.delete("first")
    project.store("first", tokenizer)

    assert [it.name for it in project.restore("first")] == ["first (2)"]


def test_what_is_in_the_trash_is_said_to_be_there(project, run):
    run("delete p.tokproj one prose")

    assert "no experiment “one”. Restore it" in run("export one --project p.tokproj -o out")[0]
    assert "no corpus “prose”. Restore it" in run("corpus --project p.tokproj --corpus prose")[0]


def test_a_list_is_not_taken_for_a_name(project):
    with pytest.raises(WorkbenchError, match="must be a str, not a list"):
        project.delete(["one", "prose"])


def test_a_corpus_cannot_take_the_name_of_a_set(project, run):
    assert "corpora and parallel sets" in run("rename p.tokproj prose dev")[0]
