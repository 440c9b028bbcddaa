"""Which files of a folder are read. An archive of the folder gives the same."""

import json
import shutil
import subprocess
import tarfile
from pathlib import Path

import pytest

import workbench
from tests.corpus.test_sources import documents, saved
from tests.corpus.test_tables import as_parquet
from tests.support import ROOT
from workbench.base.errors import WorkbenchError
from workbench.corpus.reading import Reading
from workbench.corpus.sources import Files

SAVED = ROOT / "tests/fixtures/saved"
KEY = "-----BEGIN OPENSSH PRIVATE KEY-----\nb3BlbnNzaC1rZXktdjEAAAAABG5vbmU\n"

SOURCES = {
    "README.md": "# Tool",
    "index.html": "<p>Hello</p>",
    "package.json": '{"name": "tool", "description": "It does things."}',
    "tsconfig.json": '{\n  // strict\n  "strict": true\n}',
    "src/keep.log": "kept",
    "src/main.py": "print(1)",
    "src/notes.ipynb": '{"cells": []}',
    "src/secrets.py": "import os",
}
CHECKOUT = SOURCES | {
    ".gitignore": "/build/\r\n*.log\r\n",
    ".git/config": "[core]",
    "build/out.js": "built",
    "src/.gitignore": "!keep.log\n",
    "src/run.log": "noise",
    "node_modules/left/index.js": "theirs",
    "env311/pyvenv.cfg": "home = elsewhere",
    "env311/Lib/six.py": "theirs",
    "venv/lib/six.py": "theirs",
    "vendor/lib.go": "theirs",
    "data/rows.jsonl": '{"text": "data"}',
    "tok/tokenizer.json": "{}",
    "codes": "#version: 0.2\na b\n",
    "latin.py": "# caf\udce9",
}


def write(folder, files):
    for name, content in files.items():
        data = content if isinstance(content, bytes) else content.encode(errors="surrogateescape")
        saved(folder, data, name)
    return folder


@pytest.fixture(params=["folder", "zip", "gztar"])
def read(request, tmp_path):
    """Gives the sorted documents of a folder or its archive, and each file's outcome."""

    def read(files, **options):
        shutil.rmtree(tmp_path / "corpus", ignore_errors=True)
        path = write(tmp_path / "corpus", files)
        if request.param != "folder":
            path = shutil.make_archive(tmp_path / "packed", request.param, path)
        corpus = Files(path, Reading(**options))
        found = sorted(documents(corpus))
        return found, {it.path.removeprefix(f"{path}/"): it.reason for it in corpus.report.listing}

    return read


def test_a_checkout_gives_its_source_files_as_text(read):
    found, reasons = read(CHECKOUT)

    assert found == sorted(SOURCES.values())
    assert {reasons[name] for name in SOURCES} == {"as source code"}
    assert reasons["build/"] == reasons["src/run.log"] == "by .gitignore"
    assert {reasons[name] for name in ("node_modules/", "env311/", "venv/", "vendor/")} == {
        "as dependencies or caches"
    }
    assert reasons["tok/tokenizer.json"] == reasons["codes"] == "as an export or a project"
    assert reasons["latin.py"] == "as unreadable: it is not utf-8 text"


def test_code_without_a_manifest_is_a_source_tree_too(read):
    files = {"train.py": "import json\n" * 9, "config.json": '{"a": "b", "c": "d"}'}

    assert read(files)[0] == sorted(files.values())


def test_exclude_takes_files_and_folders(read):
    found, reasons = read(CHECKOUT, exclude=("src\\", "*.JSON; .md"))

    assert found == ["<p>Hello</p>"]
    assert reasons["src/"] == "by name"


def test_data_in_a_source_tree_is_read_on_request(read):
    assert read(CHECKOUT, include=("*.jsonl",))[0] == ["data"]


def test_secrets_are_passed_over(read):
    secrets = ["id_rsa", "prod.env", "tls/server.pem", "credentials.json", "PROD.ENV.gz"]
    secrets += ["prod.env~", "env.production", "kaggle.json", "hf_token.txt", "my_api_key"]
    hidden_in = {"backup.txt": KEY, "account.json": json.dumps({"private_key": KEY})}

    found, reasons = read(
        {"secret_garden.txt": "A story"} | dict.fromkeys(secrets, "x") | hidden_in
    )

    assert found == ["A story"]
    assert {reasons[name] for name in (*secrets, *hidden_in)} == {"as a likely secret"}


@pytest.mark.parametrize("shard", ["train/data.arrow", "data/train-00000-of-00001.parquet"])
def test_a_dataset_gives_the_rows_of_its_shards(read, shard):
    arrow = (SAVED / "dataset/train/data-00001-of-00002.arrow").read_bytes()
    folder = shard.partition("/")[0]
    files = {
        shard: arrow if "arrow" in shard else as_parquet({"text": ["Third row."]}),
        f"{folder}/cache-0123abcd.arrow": arrow,
        f"{folder}/dataset_info.json": '{"description": "Rows"}',
        f"{folder}/state.json": '{"_split": "train"}',
        "README.md": "# A dataset card",
        "LICENSE": "Free",
        "load.py": "import datasets",
        ".git/config": "[core]",
    }

    assert read(files)[0] == ["Third row."]


def test_what_other_systems_leave_in_a_folder_is_passed_over(read):
    litter = ["Thumbs.db", "desktop.ini", "~$story.docx", "__MACOSX/._story.txt", ".DS_Store"]

    assert read({"story.txt": "A story"} | dict.fromkeys(litter, "x"))[0] == ["A story"]


def test_pages_and_notebooks_give_their_text_outside_a_source_tree(read):
    cell = {"source": ["x = 1\n", "y = 2"], "outputs": [{"data": {"image/png": "iVBORw0K"}}]}
    files = {
        "page.html": "<p>Hello</p>",
        "page_files/app.js": "let a = 1",
        "n.ipynb": json.dumps({"cells": [cell]}),
    }

    found, reasons = read(files)

    assert found == ["Hello\n", "let a = 1", "x = 1\ny = 2\n"]
    assert (reasons["page.html"], reasons["n.ipynb"]) == ("as HTML", "as notebook")


def test_a_folder_that_the_datasets_library_saved_needs_no_option():
    assert documents(Files(SAVED / "dataset")) == ["First row.", "Second\r\nrow.", "Third row."]


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
@pytest.mark.parametrize("saving", ["utf-8", "utf-8-sig", "utf-16"])
def test_ignored_files_are_those_that_git_ignores(tmp_path, saving):
    rules = "# note\n*.tmp\n!a/keep.tmp\n/top\nb/**/deep\nlogs/\n!logs/x\n[0-9]?\n\\#x\né*\n"
    names = "x.tmp a/x.tmp a/keep.tmp top a/top b/c/d/deep b/deep a/deep logs/x a/logs 1a 1ab #x éa"
    write(tmp_path, {name: name for name in names.split()} | {".gitignore": rules})
    subprocess.run(["git", "init", "--quiet", tmp_path], check=True)
    command = ["git", "ls-files", "--others", "--exclude-per-directory=.gitignore", "-z"]
    untracked = subprocess.check_output(command, cwd=tmp_path).decode().split("\0")
    (tmp_path / ".gitignore").write_bytes(rules.replace("\n", "\r\n").encode(saving))

    assert set(documents(Files(tmp_path))) == set(untracked) - {"", ".gitignore"}


def test_links_are_passed_over_unless_named(tmp_path):
    folder = write(tmp_path / "corpus", {"a.txt": "inside", ".env": "KEY=1"})
    saved(tmp_path, b"outside", "private.txt")
    for name, target in {"b": "a.txt", "c": "../private.txt", "d": ".env", "e": "gone"}.items():
        (folder / name).symlink_to(target)
    with tarfile.open(tmp_path / "links.tar", "w") as archive:
        archive.add(folder, "corpus")

    assert documents(Files(folder)) == documents(Files(tmp_path / "links.tar")) == ["inside"]
    assert documents(Files(folder / "c")) == ["outside"]


def test_a_download_in_the_hubs_cache_is_read_once(tmp_path):
    write(tmp_path, {"blobs/0a1b": '{"text": "one"}', "refs/main": "abc"})
    (snapshot := tmp_path / "snapshots/abc").mkdir(parents=True)
    (snapshot / "rows.jsonl").symlink_to("../../blobs/0a1b")

    assert documents(Files(snapshot)) == documents(Files(tmp_path)) == ["one"]


def test_a_pattern_finds_no_secrets_and_nothing_excluded(tmp_path):
    files = {"a.txt": "a", "prod.env": "x", "key.txt": KEY, "b.log": "b", "old/c.txt": "c"}
    write(tmp_path, files)

    assert documents(Files(tmp_path / "**/*", Reading(exclude=("*.log", "old")))) == ["a"]


def test_a_git_lfs_pointer_is_not_its_file(tmp_path):
    write(tmp_path, {"a.txt": "a", "b.parquet": "version https://git-lfs.github.com/spec/v1\n"})

    assert documents(Files(tmp_path)) == ["a"]
    with pytest.raises(WorkbenchError, match="git lfs pull"):
        documents(Files(tmp_path / "b.parquet"))


def test_the_command_and_python_list_every_file_and_read_what_is_named(run):
    write(Path("corpus"), {"story.txt": "A story " * 9, "id_rsa": KEY, "old/b.txt": "b"})

    listing = run("corpus corpus --list-files --exclude old")[1]
    as_json = json.loads(run("corpus corpus --json --exclude old")[1])

    assert "corpus/id_rsa: skipped as a likely secret\n" in listing
    assert "corpus/story.txt: read as plain text\n" in listing
    assert as_json["files"] == [
        it._asdict() for it in workbench.list_files("corpus", exclude="old")
    ]
    assert as_json["skipped_files"] == 2
    assert "as a likely secret" in run("train corpus --min-frequency 1 -o out")[2]
    assert "OPENSSH" not in Path("out/tokenizer.json").read_text("utf-8")
    assert documents(Files("corpus/id_rsa")) == [KEY]


def test_a_folder_of_which_all_is_skipped_says_why(tmp_path):
    write(tmp_path, {".gitignore": "*.jsonl", "rows.jsonl": '"a"', "README.md": "Data"})

    with pytest.raises(WorkbenchError, match=r"empty.*1 file by \.gitignore.*name it"):
        documents(Files(tmp_path))


def test_a_pattern_that_no_shell_has_expanded_is_expanded(run):
    write(Path("in"), {"b.txt": "b", "a.txt": "a", "c.md": "c", "d/e.txt": "e", "[x].md": "x"})

    assert json.loads(run("corpus in/*.txt --json")[1])["documents"] == 2
    assert documents(Files("in/**/*.txt")) == ["a", "b", "e"]
    assert documents(Files("in/[x].md")) == ["x"]
    assert "No such file" in run("corpus in/*.csv")[0]
