"""What a model's folder holds besides its tokenizer, as transformers sees it after an export."""

import json

import pytest

import workbench
from tests.support import PROSE, train

TEMPLATE = "{{ messages[0].content }}<end>"


def in_transformers(folder):
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained(folder)


def save_model(folder, **options):
    workbench.export(train(PROSE, vocab_size=300, special_tokens=["<end>"], **options), folder)
    theirs = in_transformers(folder)
    theirs.add_tokens(["<think>"])
    theirs.chat_template, theirs.model_max_length = TEMPLATE, 2048
    theirs.init_kwargs["padding_side"] = theirs.padding_side = "left"
    theirs.save_pretrained(folder)
    return workbench.load(folder)


def assert_handed_on(tokenizer, folder):
    workbench.export(tokenizer, folder)
    theirs = in_transformers(folder)

    assert (theirs.model_max_length, theirs.padding_side) == (2048, "left")
    assert theirs.chat_template == TEMPLATE
    ids = theirs.encode("cat <think><end>")
    assert ids == tokenizer.encode("cat <think><end>").ids
    assert theirs.decode(ids, skip_special_tokens=True).endswith("<think>")


@pytest.mark.parametrize("algorithm", ["byte-bpe", "wordpiece"])
def test_they_outlast_a_project(algorithm, tmp_path):
    imported = save_model(tmp_path / "model", algorithm=algorithm)
    with workbench.Project.open(tmp_path / "p.tokproj", create=True) as project:
        project.store("model", imported)
        kept = project.load("model")

    assert kept.history.is_resizable
    assert_handed_on(kept, tmp_path / "out")


def test_they_outlast_extending_and_resizing(tmp_path):
    extended = workbench.train(texts=PROSE, extend=save_model(tmp_path / "model"), add=10)

    assert_handed_on(extended, tmp_path / "extended")
    assert_handed_on(extended.at_size(305), tmp_path / "smaller")
    assert_handed_on(workbench.load(tmp_path / "extended"), tmp_path / "again")


def test_code_that_a_configuration_names_is_not_handed_on(tmp_path):
    workbench.export(train(PROSE, vocab_size=300), tmp_path)
    config = {"auto_map": {"AutoTokenizer": ["their.Class", None]}, "chat_template": TEMPLATE}
    (tmp_path / "tokenizer_config.json").write_text(json.dumps(config))

    workbench.export(workbench.load(tmp_path), tmp_path / "out")

    written = json.loads((tmp_path / "out" / "tokenizer_config.json").read_bytes())
    assert ("auto_map" in written, written["chat_template"]) == (False, TEMPLATE)


def test_files_left_by_another_tokenizer_are_named(tmp_path):
    (tmp_path / "added_tokens.json").write_text('{"<old>": 300}')

    with pytest.raises(workbench.WorkbenchError, match=r"which removes .*added_tokens\.json"):
        workbench.export(train(PROSE, vocab_size=300), tmp_path)
    workbench.export(train(PROSE, vocab_size=300), tmp_path, overwrite=True)

    assert len(in_transformers(tmp_path)) == 300


def test_berts_tokens_go_by_their_own_names(tmp_path):
    workbench.export(train(PROSE, preset="bert", vocab_size=150), tmp_path)
    theirs = in_transformers(tmp_path)

    assert (theirs.cls_token, theirs.sep_token) == ("[CLS]", "[SEP]")
