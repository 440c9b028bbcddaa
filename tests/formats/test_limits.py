"""Small files that describe something huge."""

import csv
import json
import string
import tracemalloc
import unicodedata
from base64 import b64encode

import pytest
import sentencepiece
import tokenizers
from hypothesis import assume, given, reject
from hypothesis import strategies as st

import workbench
from tests.support import PROSE, data_path, train
from workbench import Project, WorkbenchError
from workbench.analysis.vocabulary.listing import KINDS, describe
from workbench.base.jobs import finish
from workbench.formats import growth
from workbench.formats.huggingface import library
from workbench.formats.huggingface import writing as huggingface
from workbench.formats.sentencepiece.library import schema
from workbench.formats.verification import texts_to_check
from workbench.text.automaton import automaton_for
from workbench.text.character_map import CompiledMap
from workbench.tokenizer.library import library_errors

FAR = 3_999_999


def in_tokenizer_json(tokenizer, folder, token_id):
    (file, _) = workbench.export(tokenizer, folder).files
    document = json.loads(file.read_bytes())
    document["model"]["vocab"]["Ġthe"] = token_id
    file.write_text(json.dumps(document))


def in_vocab_json(tokenizer, folder, token_id):
    (file, _) = workbench.export(tokenizer, folder, "gpt2").files
    file.write_text(json.dumps(json.loads(file.read_bytes()) | {"Ġthe": token_id}))


def in_ranks(tokenizer, folder, token_id):
    ranks, _ = workbench.export(tokenizer, f"{folder}/", "tiktoken").files
    (near,) = tokenizer.encode(" the").ids
    ranks.write_text(ranks.read_text().replace(f" {near}\n", f" {token_id}\n"))


def in_tiktokens_specials(tokenizer, folder, token_id):
    _, file = workbench.export(tokenizer, f"{folder}/", "tiktoken").files
    file.write_text(
        json.dumps(json.loads(file.read_bytes()) | {"special_tokens": {" the": token_id}})
    )


def added_to_gpt2(tokenizer, folder, token_id):
    workbench.export(tokenizer, folder, "gpt2")
    (folder / "added_tokens.json").write_text(json.dumps({" the": token_id}))


def added_to_bert(_, folder, token_id):
    folder.mkdir()
    (folder / "vocab.txt").write_text("[UNK]\na\nb\n")
    (folder / "added_tokens.json").write_text(json.dumps({"the": token_id}))


def use(folder):
    """Load it, store it, evaluate it and export it."""
    with Project.open(folder / "p.tokproj", create=True) as project:
        project.store("far", workbench.load(folder))
        loaded = project.load("far")
    name = getattr(loaded.spec.model, "format_name", "huggingface")
    assert workbench.export(loaded, folder / "again", name).identical
    workbench.export(loaded, folder / "table.csv", "csv")
    without_counts = tracemalloc.get_traced_memory()[1]
    assert workbench.evaluate(loaded, texts=[" the"]).tokens == 1
    return loaded, without_counts


@pytest.mark.parametrize(
    "write",
    [
        in_tokenizer_json,
        in_vocab_json,
        in_ranks,
        in_tiktokens_specials,
        added_to_gpt2,
        added_to_bert,
    ],
)
def test_cost_follows_the_tokens_and_not_the_highest_id(write, tokenizer, tmp_path):
    write(tokenizer, tmp_path / "first", 200_000)
    write(tokenizer, tmp_path / "far", FAR)
    # The first use imports modules and compiles kernels.
    use(tmp_path / "first")

    tracemalloc.start()
    try:
        loaded, peak = use(tmp_path / "far")
        with_counts = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()

    assert (loaded.encode(" the").ids, loaded.vocab_size) == ([FAR], FAR + 1)
    assert peak < FAR
    assert with_counts < peak + 9 * FAR
    with (tmp_path / "far" / "table.csv").open(encoding="utf-8-sig", newline="") as table:
        rows = list(csv.DictReader(table))
    assert (len(rows) <= 401, rows[-1]["id"], rows[-1]["token"][-3:]) == (True, str(FAR), "the")


def test_ids_that_are_left_out_are_unused_and_hide_no_token_from_the_check(tokenizer, tmp_path):
    in_tokenizer_json(tokenizer, tmp_path, 200_000)

    loaded = workbench.load(tmp_path)

    assert loaded.pieces([1000, 200_000]) == ["<unused 1000>", "Ġthe"]
    kinds = finish(describe(loaded, None)).kinds
    assert [KINDS[kinds[at]] for at in (0, 399, 1000, 200_000)] == [
        *("ordinary", "special", "unused", "ordinary")
    ]
    assert not any("<unused" in text for text in texts_to_check(loaded, ()))


def replace(old, new, kind="String"):
    return {"type": "Replace", "pattern": {kind: old}, "content": new}


def character_map(table):
    sentencepiece.set_min_log_level(2)
    compiled = sentencepiece.SentencePieceNormalizer(norm_map=list(table.items()))
    return schema.NormalizerSpec.FromString(
        compiled.serialized_normalizer_spec()
    ).precompiled_charsmap


def precompiled(data):
    return {"type": "Precompiled", "precompiled_charsmap": b64encode(data).decode()}


BYTE_LEVEL = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False}
METASPACE = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always", "split": True}
CTC = {"type": "CTC", "pad_token": "_", "word_delimiter_token": "", "cleanup": True}
_LISTS = {"normalizer": "normalizers", "pre_tokenizer": "pretokenizers", "decoder": "decoders"}


def with_steps(tokenizer, stage, steps, folder):
    document = json.loads(huggingface.write(tokenizer)[0])
    document[stage] = {"type": "Sequence", _LISTS[stage]: steps}
    (folder / "tokenizer.json").write_text(json.dumps(document))
    return folder / "tokenizer.json"


# These grow a thousandfold or so, which does no harm if the limit should fail.
GROWING = {
    "replacements": ("normalizer", [replace("a", "a" * 10)] * 3),
    "one long replacement": ("normalizer", [replace("a", "b" * 257)]),
    "without a type": ("normalizer", [{"pattern": {"String": "a"}, "content": "a" * 10}] * 3),
    "in turns": ("normalizer", [replace("a", "bbbb"), replace("b", "aaaa")] * 3),
    "pairs": ("normalizer", [replace("ab", "abab")] * 10),
    "patterns": ("normalizer", [replace(r"(?<=\w)[a-c]+?", "a" * 10, "Regex")] * 3),
    "empty matches": ("normalizer", [replace("x*", "ab", "Regex")] * 6),
    "Oniguruma's own syntax": ("normalizer", [replace(r"\h", "a" * 10, "Regex")] * 3),
    "through lowercase": ("normalizer", [replace("a", "A" * 10), {"type": "Lowercase"}] * 3),
    "through NFKC": ("normalizer", [replace("ل", "ﷺ"), {"type": "NFKC"}] * 4),
    "through NFC": ("normalizer", [replace("é", "e\u0301" * 10), {"type": "NFC"}] * 3),
    "a prefix": ("normalizer", [{"type": "Prepend", "prepend": "a" * 40}, replace("a", "b" * 9)]),
    "character maps": ("normalizer", [precompiled(character_map({"a": "a" * 10}))] * 3),
    "maps of runs": ("normalizer", [precompiled(character_map({"éb": "éb" * 10}))] * 3),
    "bytes of bytes": ("pre_tokenizer", [BYTE_LEVEL] * 10),
    "decoders": ("decoder", [replace("a", "a" * 10)] * 3),
    "an empty delimiter": ("decoder", [CTC] * 10),
    "an empty suffix": ("decoder", [{"type": "BPEDecoder", "suffix": ""}] * 10),
}


@pytest.mark.parametrize(("stage", "steps"), GROWING.values(), ids=GROWING)
def test_steps_that_could_exhaust_the_memory_are_refused(stage, steps, tokenizer, tmp_path):
    with pytest.raises(WorkbenchError, match="over 256 times as long"):
        workbench.load(with_steps(tokenizer, stage, steps, tmp_path))


def test_the_library_never_gets_such_a_file(run, tokenizer, tmp_path, monkeypatch):
    """It would normalize the added tokens while it loads."""
    with_steps(tokenizer, "normalizer", [replace("a", "a" * 10)] * 10, tmp_path)
    monkeypatch.setattr(library, "_load", None)

    assert "over 256 times as long" in run("encode tokenizer.json", stdin=b"a")[0]


_LIGATURES = {
    chr(code): unicodedata.normalize("NFKC", chr(code))
    for code in (*range(0xFB00, 0xFB07), *range(0xFC00, 0xFDFB), *range(0x3380, 0x33DE))
}
_SHORT_FORMS = {
    f"{word}n't": f"{word} not"
    for word in ("do", "does", "did", "is", "are", "was", "has", "have", "could", "should", "must")
}
HARMLESS = {
    "ligatures": [replace(*rule) for rule in _LIGATURES.items()],
    "ligatures as patterns": [replace(*rule, "Regex") for rule in _LIGATURES.items()],
    "short forms": [replace(*rule) for rule in _SHORT_FORMS.items()],
    "short forms as patterns": [
        replace(rf"(?i)\b{old}\b".replace("'", "['’]"), new, "Regex")
        for old, new in _SHORT_FORMS.items()
    ],
    "spaced punctuation": [replace(sign, f" {sign} ") for sign in string.punctuation],
    "runs of spaces": [replace(it, " ", "Regex") for it in (r"\s+", " {2,}", r"[\t\n]+")] * 9,
    "every form": [{"type": it} for it in ("NFKC", "Lowercase", "NFD", "NFC", "NFKD", "Nmt")] * 3,
    "the limit": [replace("a", "b" * 16), replace("b", "c" * 16)],
}


@pytest.mark.parametrize("name", HARMLESS)
def test_long_chains_of_independent_steps_load(name, tokenizer, tmp_path):
    file = with_steps(tokenizer, "normalizer", HARMLESS[name], tmp_path)
    text = "ﬁne, isn't it?"

    theirs = tokenizers.Tokenizer.from_file(str(file))
    compiled_before = automaton_for.cache_info().misses
    assert workbench.load(file).encode(text).ids == theirs.encode(text).ids
    assert automaton_for.cache_info().misses - compiled_before < 5


def test_a_real_character_map_leaves_room_for_other_steps():
    model = schema.ModelProto.FromString(
        data_path("reference/sentencepiece/test_model.model").read_bytes()
    )
    table = precompiled(model.normalizer_spec.precompiled_charsmap)
    albert = [replace("\n", "<newline>"), {"type": "NFKD"}, {"type": "Lowercase"}, table]

    assert growth.of_encoding([*albert, replace(" {2,}", " ", "Regex"), METASPACE]) < 64


def test_a_compiled_map_gives_the_replacements_that_begin_at_a_character():
    table = CompiledMap(character_map({"a": "1", "abc": "22", "é": "", "è猫": "犬"}))

    assert [table.replacements_from(it) for it in "aéèb"] == [{"1", "22"}, {""}, {"犬"}, set()]


_TEXTS = st.text("abA é", max_size=4)
_PATTERNS = ["a+", "a*", r"\b", "a|bb", r"(?<=a)b", "(?i)a[ab]", r"\s", "^", ".", "a?b", "[^a]b$"]
_STEPS = st.one_of(
    st.builds(replace, _TEXTS.filter(bool), _TEXTS),
    st.builds(replace, st.sampled_from(_PATTERNS), _TEXTS, st.just("Regex")),
    st.builds(lambda text: {"type": "Prepend", "prepend": text}, _TEXTS.filter(bool)),
    st.sampled_from([{"type": it} for it in ("Lowercase", "NFC", "NFD", "ByteLevel")]),
)


@given(st.lists(_STEPS, max_size=5), st.text("abA ", min_size=1, max_size=8))
def test_the_library_never_grows_a_text_more_than_is_worked_out(steps, text):
    document = {
        "normalizer": {"type": "Sequence", "normalizers": steps},
        "model": {"type": "WordLevel", "vocab": {}, "unk_token": ""},
    }
    normalizer = tokenizers.Tokenizer.from_str(json.dumps(document)).normalizer
    bound = growth.of_encoding(steps)
    assume(bound <= growth.MOST_GROWTH)
    try:
        with library_errors("It panics on some replacements of an empty match"):
            grown = normalizer.normalize_str(text)
    except WorkbenchError:
        reject()

    assert len(grown) <= bound * len(text)


@pytest.mark.parametrize("spec", ["normalizer_spec", "denormalizer_spec"])
def test_sentencepieces_character_maps_have_the_same_limit(spec, tmp_path):
    ours = train(PROSE, preset="llama2", vocab_size=330)
    (file, _) = workbench.export(ours, tmp_path, "sentencepiece").files
    model = schema.ModelProto.FromString(file.read_bytes())

    def load(length):
        getattr(model, spec).precompiled_charsmap = character_map({"a": "b" * length})
        file.write_bytes(model.SerializeToString())
        return workbench.load(file)

    assert load(256).vocab_size == 330
    with pytest.raises(WorkbenchError, match="character map could make a text over 256 times"):
        load(257)
