"""Today's program beside the recording of the last release."""

import json
import shutil

import pytest
import tokenizers

from tests.release.recording import FOLDER, RUNS, exported, files_in, observed
from workbench import Project

CONFIG, STEPS = "huggingface/tokenizer_config.json", "huggingface/tokenizer.json"
RECORDED = json.loads((FOLDER / "tokenizers.json").read_bytes())


@pytest.fixture(scope="module")
def migrated(tmp_path_factory):
    return Project.open(
        shutil.copy(FOLDER / "project.tokproj", tmp_path_factory.mktemp("old"))
    ).path


@pytest.fixture
def project(migrated, tmp_path):
    with Project.open(shutil.copy(migrated, tmp_path)) as opened:
        yield opened


@pytest.mark.parametrize("name", RECORDED)
def test_ids_offsets_and_decoding_are_as_released(project, name):
    assert observed(project.load(name)) == RECORDED[name]


@pytest.mark.parametrize("name", RECORDED)
def test_exports_are_as_released(project, name, tmp_path):
    shutil.unpack_archive(FOLDER / "exports.zip", tmp_path / "released")
    released = files_in(tmp_path / "released" / name)

    today = exported(project.load(name), tmp_path / "today")

    assert "csv/vocabulary.csv" in released
    if name in ("wordpiece", "run-by-library"):
        # Since then, a BERT-style export names its token types.
        config = json.loads(today.pop(CONFIG))
        assert config.pop("model_input_names") == ["input_ids", "token_type_ids", "attention_mask"]
        assert config == json.loads(released.pop(CONFIG))
    if name == "run-by-library":
        # Our engine runs it now, so its steps are written anew, and it has one more format.
        assert today.pop("bert/vocab.txt").count(b"\n") == len(RECORDED[name]["vocabulary"])
        assert _as_the_library_reads(today.pop(STEPS)) == _as_the_library_reads(released.pop(STEPS))
    assert today == released


def _as_the_library_reads(data):
    return json.loads(tokenizers.Tokenizer.from_buffer(data).to_str())


def test_an_import_that_a_library_ran_is_now_our_own(project):
    tokenizer = project.load("run-by-library")

    assert tokenizer.origin == "Imported from library.json."
    assert tokenizer.at_size(100).vocab_size == 100
    assert tokenizer.engine.explain("the cat", 1).tables


@pytest.mark.usefixtures("project")
def test_the_project_lists_all_that_it_did(run):
    released = json.loads((FOLDER / "list.json").read_bytes())

    assert _only_keys_of(released, json.loads(run("list project.tokproj --json")[1])) == released


@pytest.mark.parametrize("name", RUNS)
def test_experiments_rerun_to_the_same_vocabulary(project, run, name):
    code, _, remarks = run(f"train --project project.tokproj --rerun {name} --name again")

    assert code == 0
    assert "The vocabulary is the same." in remarks
    assert observed(project.load("again")) == RECORDED[name]


def _only_keys_of(released, today):
    """A later release may add keys."""
    if isinstance(released, dict):
        return {key: _only_keys_of(value, today[key]) for key, value in released.items()}
    if isinstance(released, list):
        return [_only_keys_of(*pair) for pair in zip(released, today, strict=True)]
    return today
