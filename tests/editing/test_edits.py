import json
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import AutoTokenizer

import workbench
from tests.editing.kinds import KINDS, PUBLISHED, format_of, of_kind
from tests.support import PROSE, invented_prose, random_texts, train
from workbench import WorkbenchError

NEW_TEXT = [f"{line[:-1]} çöl" for line in invented_prose(60, seed=5)]
TEXTS = [*PROSE[:5], *NEW_TEXT[:5], *random_texts(30)]
NAMES = st.sampled_from(["<|a|>", "<|b|>", "[C]", "<pad>", "the", "of", "zo", "x y", "çöl", "an"])
PLACES = st.integers(0, 10_000)
STEPS = st.one_of(
    st.tuples(st.sampled_from(["add_special", "add_token"]), NAMES),
    st.tuples(st.sampled_from(["remove", "trim", "extend", "multiple_of"]), PLACES),
    st.tuples(st.just("rename"), st.tuples(PLACES, NAMES)),
)


def applied(tokenizer, action, value):
    def piece(place):
        return tokenizer.pieces([tokenizer.vocab_size - 1 - place % tokenizer.vocab_size])[0]

    if action == "trim":
        size = tokenizer.vocab_size - value % 30 if value % 3 else None
        return workbench.trim(tokenizer, texts=PROSE[: 1 + value % 40], vocab_size=size)
    if action == "extend":
        return workbench.train(texts=NEW_TEXT, extend=tokenizer, add=1 + value % 12)
    spelled = {
        "remove": lambda: [piece(value)],
        "rename": lambda: {piece(value[0]): value[1]},
        "multiple_of": lambda: 1 + value % 16,
    }
    value = spelled.get(action, lambda: [value])()
    return workbench.edit(tokenizer, allow_stranded=True, **{action: value})


def assert_spelled_by_the_map(old, new):
    before, after = (
        it.vocabulary.token_bytes(np.arange(it.vocab_size, dtype=np.int32)) for it in (old, new)
    )

    assert (new.id_map.old_size, len(new.id_map.sources)) == (old.vocab_size, new.vocab_size)
    for at in new.vocabulary.ordinary_ids.tolist():
        if old.vocabulary.unknown_id not in (sources := new.id_map.sources[at]):
            assert b"".join(before[it] for it in sources) == after[at]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=settings().max_examples // 10)
@given(steps=st.lists(STEPS, min_size=1, max_size=5))
def test_any_sequence_of_edits_leaves_a_whole_tokenizer(kind, steps):
    tokenizer = first = of_kind(kind)
    for step in steps:
        with suppress(WorkbenchError):
            old, tokenizer = tokenizer, applied(tokenizer, *step)
            assert_spelled_by_the_map(old, tokenizer)

    if kind in ("byte-bpe", "llm", "llama2", "unigram", "deepseek"):
        texts = [*TEXTS, *(f"a{it} {it}" for it in tokenizer.vocabulary.added_ids)]
        assert [tokenizer.decode(tokenizer.encode(it).ids) for it in texts] == texts
    # SentencePiece's Unigram has no token that a text always gives.
    is_held = kind != "spm-unigram" or all(action != "add_token" for action, _ in steps)
    with TemporaryDirectory() as folder:
        assert workbench.export(
            tokenizer, folder, format_of(first) if is_held else "huggingface"
        ).identical
        with workbench.Project.open(Path(folder, "p.tokproj"), create=True) as project:
            again = project.load(project.store("kept", tokenizer))
    assert [again.encode(it).ids for it in TEXTS] == [tokenizer.encode(it).ids for it in TEXTS]


def test_new_tokens_come_last_and_get_their_rows(tokenizer):
    edited = workbench.edit(tokenizer, add_special=["<|tool|>"], add_token=["of the"])
    rows = np.arange(400.0)

    assert edited.encode("<|tool|>of the").ids == [400, 401]
    assert edited.id_map.sources[400:] == [[], tokenizer.encode("of the").ids]
    assert edited.id_map.apply(rows)[400:].tolist() == [
        199.5,
        np.mean(tokenizer.encode("of the").ids),
    ]
    assert edited.encode("<|tool|>of the", specials_as_text=True).ids[-2:] == [
        *tokenizer.encode(">").ids,
        401,
    ]


def test_an_edit_that_would_strand_tokens_says_so_first():
    base = train(["abcd abcd"], vocab_size=259)

    with pytest.raises(WorkbenchError, match=r"strand 1 token: “abcd”.*Nothing was changed"):
        workbench.edit(base, remove=["ab"])
    with pytest.raises(WorkbenchError, match=r"strand 3 tokens.*contain an added token"):
        workbench.edit(train(["abc abd"], vocab_size=259), add_token=["a"])
    edited = workbench.edit(base, remove=["ab"], allow_stranded=True)

    assert edited.encode("abcd").pieces == ["a", "b", "cd"]
    assert edited.id_map.sources[256:] == [[257]]


def test_the_report_names_the_text_that_changes(tokenizer, tmp_path):
    (tmp_path / "other.txt").write_text("xyz\nthe\nxyzxyz\nof\n")

    edited = workbench.edit(tokenizer, add_token=["xyz"], check_on=tmp_path / "other.txt")

    assert "“xyz” took 3 tokens before" in edited.origin
    assert "On “other” it changes 2 of 4 lines (50.0%)" in edited.origin


def test_templates_roles_and_the_config_follow_renamed_and_moved_tokens(tmp_path):
    base = train(PROSE, preset="llm", vocab_size=384, special_position="last", add_start=True)
    names = {"<|startoftext|>": "<s>", "<|im_end|>": "<|done|>", "<|pad|>": "[PAD]"}

    edited = workbench.edit(base, rename=names, remove=base.pieces([378]))
    workbench.export(edited, tmp_path)

    theirs = AutoTokenizer.from_pretrained(tmp_path)
    assert (theirs.bos_token, theirs.bos_token_id, theirs.pad_token) == ("<s>", 378, "[PAD]")
    assert theirs("a").input_ids[0] == 378
    chat = theirs.apply_chat_template([{"role": "user", "content": "a"}], tokenize=False)
    assert chat == "<|im_start|>user\na<|done|>\n"
    written = json.loads((tmp_path / "id_map.json").read_bytes())
    assert (written["old_size"], written["sources"][378:]) == (
        384,
        [[it] for it in range(379, 384)],
    )
    assert workbench.load(tmp_path).id_map.sources == edited.id_map.sources


@pytest.mark.parametrize("name", ["gpt2", "bert", "t5", "mistral"])
def test_a_published_tokenizer_gets_chatml_and_a_padded_size(name, tmp_path):
    base = PUBLISHED[name]()

    edited = workbench.edit(base, chat_template="chatml", multiple_of=64, padding_token="<|pad|>")
    workbench.export(edited, tmp_path)

    theirs = AutoTokenizer.from_pretrained(tmp_path)
    ids = theirs.apply_chat_template([{"role": "user", "content": "Hi"}])["input_ids"]
    assert ids == edited.encode("<|im_start|>user\nHi<|im_end|>\n").ids
    assert edited.encode("<|im_start|>").ids[-1] >= base.vocab_size
    assert len(theirs) == edited.vocab_size == base.vocab_size + 3 + (-base.vocab_size - 3) % 64
    assert theirs.pad_token_id == base.vocab_size


def test_renaming_claims_a_reserved_token_of_bert(tmp_path):
    edited = workbench.edit(PUBLISHED["bert"](), rename={"[unused1]": "[ENTITY]"})
    workbench.export(edited, tmp_path)

    assert AutoTokenizer.from_pretrained(tmp_path)("a [ENTITY]").input_ids == [101, 170, 1, 102]
    assert edited.id_map.sources == [[it] for it in range(28_996)]


def test_sentencepiece_refuses_a_unigram_whose_added_token_would_lose(tmp_path):
    edited = workbench.edit(of_kind("spm-unigram"), add_token=["the"], allow_stranded=True)

    with pytest.raises(WorkbenchError, match="an added token competes with the pieces"):
        workbench.export(edited, tmp_path, "sentencepiece")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "Say what to change"),
        ({"remove": ["nothing"]}, "no token “nothing”"),
        ({"remove": ["a"]}, "“a” must stay"),
        ({"add_special": ["<|endoftext|>"]}, "already"),
        ({"add_special": [""]}, "empty"),
        ({"add_token": ["zz", "zz"]}, "already"),
        ({"rename": {"<|endoftext|>": "a"}}, "already"),
        (
            {"rename": {"<|endoftext|>": "<e>"}, "remove": ["<|endoftext|>"]},
            "once, or else removed",
        ),
        ({"rename": ["ab"]}, "each old name once"),
        ({"multiple_of": 0}, "at least 1"),
        ({"chat_template": "{{ messages"}, "not valid Jinja"),
        ({"colour": "red"}, "no option"),
    ],
)
def test_a_bad_edit_is_refused_with_its_cause(options, cause, tokenizer):
    with pytest.raises(WorkbenchError, match=cause):
        workbench.edit(tokenizer, **options)
