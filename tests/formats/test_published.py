"""Published tokenizers run on our engines, and give what their own libraries give."""

import ast
import shutil
from itertools import accumulate, pairwise

import pytest
import regex
import sentencepiece
import tiktoken
import tokenizers
from tiktoken.load import load_tiktoken_bpe

import workbench
from tests.formats import published
from tests.formats.published import (
    LOOK_ALIKES,
    ON_THE_HUB,
    assert_same_on,
    from_hub,
    is_ours,
    sentencepiece_model,
    tekken_ranks,
    texts_for,
)
from tests.support import PROSE, count_at_sizes, data_path, flores, hub_file, wheel_file
from workbench.formats.huggingface import reading

AMOUNTS = [40, pytest.param(1, marks=pytest.mark.large)]
MISTRAL = "mistral_common/data/"


def kept(tokenizer, folder):
    with workbench.Project.open(folder / "kept.tokproj", create=True) as project:
        project.store("kept", tokenizer)
        return project.load("kept")


@pytest.mark.parametrize("every", AMOUNTS)
@pytest.mark.parametrize("name", ON_THE_HUB)
def test_those_on_the_hub_equal_tokenizers(name, every, tmp_path):
    theirs = tokenizers.Tokenizer.from_file(str(hub_file(name)))

    # A copy in a folder of another name shows that no name is looked at.
    ours = kept(workbench.load(shutil.copy(hub_file(name), tmp_path / "some.json")), tmp_path)

    assert is_ours(ours), ours.origin
    assert ours.vocab_size == theirs.get_vocab_size()
    assert_same_on(ours, theirs, texts_for(ours, every))


@pytest.mark.parametrize("every", AMOUNTS)
@pytest.mark.parametrize("build", LOOK_ALIKES)
def test_look_alikes_equal_tokenizers_and_so_do_their_exports(build, every, tmp_path):
    theirs = build()
    theirs.save(str(tmp_path / "some.json"))

    ours = kept(workbench.load(tmp_path / "some.json"), tmp_path)

    assert is_ours(ours), ours.origin
    assert_same_on(ours, theirs, texts := texts_for(ours, every))
    again = tokenizers.Tokenizer.from_file(str(workbench.export(ours, tmp_path / "out").files[0]))
    assert_same_on(ours, again, texts[:400])


def assert_as_sentencepiece(path, every, tmp_path):
    theirs = sentencepiece.SentencePieceProcessor(model_file=str(path))
    ours = kept(workbench.load(shutil.copy(path, tmp_path / "some.model")), tmp_path)
    texts = texts_for(ours, every)

    assert is_ours(ours), ours.origin
    # Sums in float32 go wrong only far into a text, where they also start from zero again.
    for text in [*texts[:1700], "\n".join(texts[1700:]), " ".join(["*" * 23, *PROSE] * 30)]:
        own, other = ours.encode(text), theirs.encode(text, out_type="offset_mapping")
        assert own.ids == other["ids"], ascii(text[:99])
        assert own.offsets == [tuple(span) for span in other["offsets"]], ascii(text[:99])
        assert ours.decode(own.ids) == (theirs.decode(own.ids) if own.ids else "")
    ids, bounds = workbench.encode(ours, texts=texts)
    assert [ids[start:end].tolist() for start, end in pairwise(bounds)] == theirs.encode(texts)
    assert workbench.evaluate(ours, texts=texts).tokens == len(ids)
    some = [*range(min(len(theirs), 300)), *theirs.encode(" a  b")]
    assert all(ours.decode(some[at:]) == theirs.decode(some[at:]) for at in range(0, len(some), 7))
    assert workbench.export(ours, tmp_path / "again", "sentencepiece").identical
    return ours


@pytest.mark.parametrize("every", AMOUNTS)
@pytest.mark.parametrize(
    "find",
    [
        lambda: data_path("reference/sentencepiece/test_model.model"),
        lambda: data_path("reference/sentencepiece/test_ja_model.model"),
        lambda: hub_file("google-t5/t5-small", "spiece.model"),
        lambda: wheel_file(f"{MISTRAL}tokenizer.model.v1"),
        lambda: wheel_file(f"{MISTRAL}mistral_instruct_tokenizer_240323.model.v3"),
    ],
    ids=["english", "japanese", "t5", "mistral-v1", "mistral-v3"],
)
def test_sentencepiece_models_equal_their_library(find, every, tmp_path):
    assert_as_sentencepiece(find(), every, tmp_path)


@pytest.mark.parametrize("model_type", ["unigram", "bpe"])
@pytest.mark.parametrize(
    "options",
    [
        {"user_defined_symbols": ["<sep>", "of"], "control_symbols": ["<cls>"]},
        {"byte_fallback": True, "add_dummy_prefix": False, "normalization_rule_name": "nfkc_cf"},
        {"remove_extra_whitespaces": False, "split_by_whitespace": False, "unk_surface": "?"},
    ],
    ids=["symbols", "bytes", "spaces"],
)
def test_sentencepieces_other_settings_are_followed(model_type, options, tmp_path):
    (tmp_path / "m.model").write_bytes(sentencepiece_model(model_type=model_type, **options))

    assert_as_sentencepiece(tmp_path / "m.model", 200, tmp_path)


def assert_as_tiktoken(ours, theirs, every, *, prepare=str, first=0):
    assert is_ours(ours), ours.origin
    assert ours.vocab_size == theirs.n_vocab + first
    texts = texts_for(ours, every)
    for text in [*texts[:1700], "\n".join(texts[1700:])]:
        own, ids = ours.encode(text), theirs.encode(prepare(text), allowed_special="all")
        assert own.ids == [first + it for it in ids], ascii(text[:99])
        assert ours.decode(own.ids) == theirs.decode(ids)
        if prepare(text) == text:
            assert [start for start, _ in own.offsets] == theirs.decode_with_offsets(ids)[1]


def pattern_in(name):
    """The pattern that the makers' own code has."""
    code = wheel_file(name).read_text("utf-8")
    return ast.literal_eval(regex.search(r"(?i)pat_str = (r\".*\")", code)[1])


@pytest.mark.parametrize("every", AMOUNTS)
def test_llama_3_is_known_by_its_ranks(every, tmp_path, monkeypatch):
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", "")
    path = wheel_file("llama_models/llama3/tokenizer.model")
    ours = kept(workbench.load(shutil.copy(path, tmp_path / "some")), tmp_path)
    theirs = tiktoken.Encoding(
        "",
        pat_str=pattern_in("llama_models/llama3/tokenizer.py"),
        mergeable_ranks=(ranks := load_tiktoken_bpe(str(path))),
        special_tokens=ours.vocabulary.special_ids,
    )

    assert_as_tiktoken(ours, theirs, every)
    assert ours.encode("<|eot_id|>", add_special_tokens=True).ids == [128000, 128009]
    assert (ours.vocab_size, len(ours.spec.model.whole)) == (128256, 588)
    words = [token.decode(errors="ignore") for token in ranks]
    assert workbench.encode(ours, texts=words).ids.tolist() == [
        it for ids in map(theirs.encode, words) for it in ids
    ]
    assert (
        workbench.export(ours, tmp_path / "a", "tiktoken").files[0].read_bytes()
        == path.read_bytes()
    )
    assert is_ours(workbench.load(workbench.export(ours, tmp_path / "b").files[0]))


@pytest.mark.parametrize("every", AMOUNTS)
def test_qwen_is_known_by_its_ranks(every, tmp_path, monkeypatch):
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", "")
    path = wheel_file("qwen_agent/utils/qwen.tiktoken")
    ours = kept(workbench.load(shutil.copy(path, tmp_path / "some")), tmp_path)
    theirs = tiktoken.Encoding(
        "",
        pat_str=pattern_in("qwen_agent/utils/tokenization_qwen.py"),
        mergeable_ranks=load_tiktoken_bpe(str(path)),
        special_tokens=ours.vocabulary.special_ids,
    )

    assert_as_tiktoken(ours, theirs, every, prepare=tokenizers.normalizers.NFC().normalize_str)
    assert ours.encode("<|endoftext|><|im_end|>").ids == [151643, 151645]


@pytest.mark.parametrize("every", AMOUNTS)
def test_tekken_equals_tiktoken_after_its_special_tokens(every, tmp_path):
    path = wheel_file(f"{MISTRAL}tekken_240718.json")
    ranks, config = tekken_ranks(path)
    theirs = tiktoken.Encoding(
        "", pat_str=config["pattern"], mergeable_ranks=ranks, special_tokens={}
    )

    ours = kept(workbench.load(shutil.copy(path, tmp_path / "some.json")), tmp_path)

    assert_as_tiktoken(ours, theirs, every, first=1000)
    assert ours.encode("", add_special_tokens=True).pieces == ["<s>"]
    assert ours.pieces([3, 999]) == ["[INST]", "<SPECIAL_999>"]
    assert workbench.export(ours, tmp_path / "out").identical


@pytest.mark.parametrize("build", [published.gemma, published.deberta_v3, published.deepseek])
def test_a_model_that_is_tried_in_part_is_read_whole(build, tmp_path, monkeypatch):
    theirs = build()
    theirs.save(str(tmp_path / "tokenizer.json"))
    monkeypatch.setattr(reading, "_MOST_TRIED_WHOLE", 100)
    monkeypatch.setattr(reading, "_TRIED", 400)

    ours = workbench.load(tmp_path)

    assert (is_ours(ours), ours.vocab_size) == (True, theirs.get_vocab_size())
    for text in [*PROSE[:20], "".join(ours.vocabulary.added_ids)]:
        published.assert_same(ours, theirs, text, add=True)


def assert_has_every_view(tokenizer, tmp_path):
    history, texts = tokenizer.history, flores()[::300]
    assert history.min_size < tokenizer.vocab_size
    sizes, tokens = count_at_sizes(tokenizer, texts)
    for row in (0, len(sizes) // 2, -1):
        smaller = tokenizer.at_size(sizes[row])
        assert smaller.vocab_size == sizes[row]
        assert workbench.evaluate(smaller, texts=texts).tokens == tokens[row]
    assert tokens[0] > tokens[-1]
    middle = kept(tokenizer.at_size(sizes[len(sizes) // 2]), tmp_path)
    assert workbench.export(middle, tmp_path / "smaller").identical
    assert workbench.export(middle, tmp_path / "table", "csv").files[0].stat().st_size
    assert len(history) == len(tokenizer.merges)
    assert not tokenizer.merges or history.details(len(history) - 1).tables
    text = "An unbelievable 猫 and " + "日本語の文章はスペースで区切られません" * 5
    for position in accumulate([0, 5, 11, 40]):
        explanation = tokenizer.engine.explain(text, position)
        assert explanation.tables or (
            position > 50 and tokenizer.spec.model.alphabet.marking != "none"
        )
    assert "believ" in tokenizer.engine.explain(text, 5).title
    assert "An" not in tokenizer.engine.explain(text, 5).title


@pytest.mark.parametrize("name", [ON_THE_HUB[at] for at in (1, 3, 5, 7, 11)])
def test_those_on_the_hub_have_sizes_a_curve_and_explanations(name, tmp_path):
    assert_has_every_view(from_hub(name), tmp_path)


@pytest.mark.parametrize("build", LOOK_ALIKES)
def test_look_alikes_have_sizes_a_curve_and_explanations(build, tmp_path):
    build().save(str(tmp_path / "some.json"))

    assert_has_every_view(workbench.load(tmp_path / "some.json"), tmp_path)


@pytest.mark.parametrize(
    "name", [f"{MISTRAL}tokenizer.model.v1", "llama_models/llama3/tokenizer.model"]
)
def test_those_from_wheels_have_sizes_a_curve_and_explanations(name, tmp_path):
    assert_has_every_view(workbench.load(wheel_file(name)), tmp_path)
