"""Exports leave whole: a program that loads one sees what it saw of the original."""

import json
import shutil
from base64 import b64encode

import pytest
import tokenizers

import workbench
from tests.formats.published import ON_THE_HUB, from_hub, is_ours
from tests.support import PROSE, flores, hub_file, random_texts, train
from workbench import WorkbenchError
from workbench.formats.hard_strings import HARD_STRINGS
from workbench.formats.huggingface import config, writing

CHAT = [{"role": "user", "content": "Größe?"}, {"role": "assistant", "content": " 42\n"}]


def in_transformers(source):
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained(source)


def seen_by_a_program(tokenizer, texts):
    inputs = [dict(tokenizer(text, verbose=False)) for text in texts]
    ids = [each["input_ids"] for each in inputs]
    return {
        "inputs": inputs,
        "pairs": [dict(tokenizer(text, "An answer.", verbose=False)) for text in texts[:20]],
        "special_tokens_map": tokenizer.special_tokens_map,
        "all_special_tokens": tokenizer.all_special_tokens,
        "all_special_ids": tokenizer.all_special_ids,
        "sizes": (tokenizer.model_max_length, tokenizer.vocab_size, len(tokenizer)),
        "chat": tokenizer.chat_template and tokenizer.apply_chat_template(CHAT, return_dict=False),
        "decoded": [
            tokenizer.decode(it, skip_special_tokens=skip) for it in ids for skip in (False, True)
        ],
    }


@pytest.mark.parametrize("name", ON_THE_HUB)
def test_transformers_cannot_tell_the_original_from_our_export(name, tmp_path):
    with workbench.Project.open(tmp_path / "p.tokproj", create=True) as project:
        project.store("kept", from_hub(name))
        assert workbench.export(project.load("kept"), tmp_path / "out").identical
    original, again = in_transformers(name), in_transformers(tmp_path / "out")
    texts = [*HARD_STRINGS, *flores()[::200], *random_texts(200, original.all_special_tokens[:9])]

    seen = seen_by_a_program(again, texts)

    for part, expected in seen_by_a_program(original, texts).items():
        assert seen[part] == expected, part


def test_the_classes_of_models_are_those_of_transformers(tmp_path):
    from transformers.models.auto.tokenization_auto import TOKENIZER_MAPPING_NAMES

    assert config.CLASS_OF_MODEL.items() <= TOKENIZER_MAPPING_NAMES.items()


def spoil_template(document, _):
    del document["post_processor"]["single"][0]


def spoil_pair(document, _):
    document["post_processor"]["pair"][-1]["SpecialToken"]["type_id"] = 0


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (spoil_template, "special tokens added to '',.* ids"),
        (spoil_pair, "the pair .* type ids"),
        (lambda document, _: document.update(decoder={"type": "Fuse"}), "Decoding"),
        (lambda _, settings: settings.update(pad_token="[MASK]"), r"padding token is \[MASK\]"),
        (lambda _, settings: settings.update(mask_token=None), "mask token is unset"),
    ],
)
@pytest.mark.parametrize(
    "find",
    [lambda: train(PROSE, preset="bert", vocab_size=200), lambda: from_hub(ON_THE_HUB[7])],
    ids=["trained", "published"],
)
def test_the_check_finds_what_is_spoiled(find, spoil, message, tmp_path, monkeypatch):
    files = [*map(json.loads, writing.write(tokenizer := find()))]
    spoil(*files)
    monkeypatch.setattr(writing, "write", lambda _: tuple(map(json.dumps, files)))

    with pytest.raises(WorkbenchError, match=message):
        workbench.export(tokenizer, tmp_path)


def test_whisper_keeps_its_template_when_it_is_extended(tmp_path):
    whisper = from_hub("openai/whisper-tiny")
    extended = workbench.train(texts=PROSE, extend=whisper, add=20)

    workbench.export(extended, tmp_path)

    assert whisper.encode("Hello", add_special_tokens=True).ids == [50258, 50363, 15947, 50257]
    assert in_transformers(tmp_path)("Hello").input_ids == [50258, 50363, 15947, 50257]
    assert in_transformers(tmp_path).bos_token == "<|endoftext|>"


@pytest.mark.parametrize(
    ("preset", "pieces", "types"),
    [
        ("bert", ["[CLS]", "the", "[SEP]", "of", "[SEP]"], [0, 0, 0, 1, 1]),
        ("t5", ["▁the", "</s>", "▁of", "</s>"], None),
        ("llama2", ["<s>", "▁the", "<s>", "▁of"], None),
    ],
)
def test_presets_add_what_their_namesakes_do(preset, pieces, types, tmp_path):
    tokenizer = train(PROSE, preset=preset, vocab_size=400)
    workbench.export(tokenizer, tmp_path)

    encoding, theirs = (
        tokenizer.encode("the", pair="of", add_special_tokens=True),
        in_transformers(tmp_path)("the", "of"),
    )

    assert (encoding.pieces, encoding.ids) == (pieces, theirs.input_ids)
    assert theirs.get("token_type_ids") == types
    assert tokenizer.encode("the").pieces == pieces[preset != "t5" :][:1]


def test_a_changed_template_leaves_the_class_that_would_rebuild_it(tmp_path):
    workbench.export(from_hub("openai-community/gpt2"), tmp_path, add_end=True)

    theirs = in_transformers(tmp_path)

    assert theirs("Hello").input_ids == [15496, 50256]
    assert theirs.special_tokens_map == in_transformers("openai-community/gpt2").special_tokens_map


@pytest.fixture
def folder(tokenizer, tmp_path):
    """A model's folder, whose config has what tokenizer.json lacks."""
    workbench.export(tokenizer, tmp_path / "model")
    settings = {
        "tokenizer_class": "PreTrainedTokenizerFast",
        "added_tokens_decoder": {"400": {"content": "<image>", "special": True}},
        "image_token": "<image>",
        "extra_special_tokens": {"image_token": "<image>"},
        "chat_template": [{"name": it, "template": it} for it in ("default", "tools")],
        "image_token_id": 400,
        "own_key": [1],
    }
    (tmp_path / "model/tokenizer_config.json").write_text(json.dumps(settings))
    (tmp_path / "model/added_tokens.json").write_text('{"<old>": 401}')
    return tmp_path / "model"


def test_what_only_the_side_files_name_is_kept(folder, tmp_path):
    extended = workbench.train(texts=["xyxy"] * 5, extend=workbench.load(folder), add=1)

    workbench.export(extended, tmp_path / "extended")
    workbench.export(workbench.load(folder), tmp_path / "smaller", size=300)

    assert extended.encode("<image><old>xy").ids == [400, 401, 402]
    for name, first in (("extended", 400), ("smaller", 298)):
        theirs = in_transformers(tmp_path / name)
        assert (theirs.encode("<image><old>"), theirs.image_token_id) == ([first, first + 1], first)
        assert theirs.chat_template == {"default": "default", "tools": "tools"}
        assert theirs.init_kwargs["own_key"] == [1]


def test_chat_templates_in_files_of_their_own_are_kept(folder, tmp_path):
    in_transformers(folder).save_pretrained(tmp_path / "saved")
    assert (tmp_path / "saved/additional_chat_templates/tools.jinja").exists()

    workbench.export(workbench.load(tmp_path / "saved"), tmp_path / "out")

    assert in_transformers(tmp_path / "out").chat_template == {
        "default": "default",
        "tools": "tools",
    }


@pytest.mark.parametrize(
    ("name", "files", "settings"),
    [
        ("FacebookAI/roberta-base", ["vocab.json", "merges.txt"], {"add_prefix_space": True}),
        ("google-bert/bert-base-cased", ["vocab.txt"], {"do_lower_case": False}),
    ],
)
def test_bare_files_keep_their_config(name, files, settings, tmp_path):
    for file in [*files, "config.json"]:
        shutil.copy(hub_file(name, file), tmp_path)
    (tmp_path / "tokenizer_config.json").write_text(json.dumps(settings | {"model_max_length": 77}))
    original, ours = in_transformers(tmp_path), workbench.load(tmp_path)

    workbench.export(ours, tmp_path / "out")

    assert (
        ours.encode("Hello", pair="you", add_special_tokens=True).ids
        == original("Hello", "you").input_ids
    )
    assert seen_by_a_program(in_transformers(tmp_path / "out"), PROSE[:9]) == seen_by_a_program(
        original, PROSE[:9]
    )


def test_text_never_gives_a_special_id_when_specials_are_text():
    t5 = from_hub("google-t5/t5-small")

    ids = t5.encode("hi </s> x ＜/s＞<extra_id_0>", specials_as_text=True).ids

    assert not {*ids} & {*t5.vocabulary.special_ids.values()}
    assert 1 in t5.encode("hi </s> x").ids


def test_a_byte_level_special_token_with_accents_decodes_in_the_library(tmp_path):
    ours = train(PROSE, vocab_size=300, special_tokens=["Größe", "[é.]"])
    theirs = tokenizers.Tokenizer.from_file(str(workbench.export(ours, tmp_path).files[0]))
    ids = ours.encode(text := "a Größe größer[é.]").ids

    assert theirs.decode(ids, skip_special_tokens=False) == text
    assert writing.write(workbench.load(tmp_path)) == writing.write(ours)


@pytest.mark.parametrize("format_name", ["huggingface", "tiktoken"])
@pytest.mark.parametrize(
    "pattern",
    [
        r"\w+|\W",
        r"[\w']+|[^\W\d]",
        r"\S+ $|\S+",
        r"\d{1,3}+|(?:ab){1,2}+|\D+",
        r"^\S|\b.",
        r"[[a]+\Z|[&&]+",
    ],
)
def test_patterns_are_translated(pattern, format_name, tmp_path):
    texts = [*HARD_STRINGS, "x²y a\u200db 1234567 ababab end \nend \n", "[a[ && a[a"]
    ours = train(texts * 2, vocab_size=1500, pattern=pattern)

    assert workbench.export(ours, tmp_path, format_name).identical

    again = workbench.load(tmp_path)
    assert is_ours(again)
    assert all(again.encode(text).ids == ours.encode(text).ids for text in texts)


def test_merges_that_a_format_cannot_hold_are_named(tmp_path):
    heading = train(["#version#version x"] * 3, vocab_size=270, split="whitespace")
    with pytest.raises(WorkbenchError, match="begins with “#version”"):
        workbench.export(heading, tmp_path / "a", "gpt2")

    document = json.loads(writing.write(train(["a"], vocab_size=256))[0])
    document["model"]["vocab"] |= {"bc": 256, "ab": 257, "abc": 258}
    document["model"]["merges"] = [["b", "c"], ["a", "b"], ["ab", "c"]]
    (tmp_path / "odd.json").write_text(json.dumps(document))
    with pytest.raises(WorkbenchError, match="Ranks cannot hold these merges"):
        workbench.export(workbench.load(tmp_path / "odd.json"), tmp_path / "b", "tiktoken")


def test_two_tokens_with_one_id_are_refused(tokenizer, tmp_path):
    document = json.loads(writing.write(tokenizer)[0])
    document["model"]["vocab"]["b"] = document["model"]["vocab"]["a"]
    (tmp_path / "tokenizer.json").write_text(json.dumps(document))

    with pytest.raises(WorkbenchError, match="one id: 'a' and 'b' are 64"):
        workbench.load(tmp_path)


def test_a_repeated_line_of_a_bert_vocabulary_is_reported(tmp_path):
    (tmp_path / "vocab.txt").write_text("[UNK]\na\nb\na\n")

    loaded = workbench.load(tmp_path)

    assert "Line 2, 'a', comes again on line 4" in loaded.origin
    assert loaded.encode("a b").ids == [3, 2]


def test_ranks_with_an_empty_token_like_whispers_are_read(tmp_path):
    lines = [f"{b64encode(bytes([byte])).decode()} {byte}\n" for byte in range(256)]
    (tmp_path / "multilingual.tiktoken").write_text("".join([*lines, "YWI= 256\n", "= 257\n"]))

    loaded = workbench.load(tmp_path, split="gpt2", special_tokens=["<|endoftext|>"])

    assert loaded.encode("ab<|endoftext|>").ids == [256, 258]
