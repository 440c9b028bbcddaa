import csv
import io
import json
import unicodedata

import pytest
import sentencepiece
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoTokenizer

import workbench
from tests.support import NORMALIZERS, PROSE, train
from workbench import WorkbenchError
from workbench.base.jobs import finish
from workbench.formats.catalogue import FORMATS, Reloaded
from workbench.formats.hard_strings import HARD_STRINGS
from workbench.formats.listing import Listing
from workbench.formats.sentencepiece.library import schema
from workbench.formats.verification import compare
from workbench.reports.renderers import as_csv

CORPUS = [*PROSE, *HARD_STRINGS * 3]
SUITED = {
    "huggingface": "gpt2",
    "sentencepiece": "llama2",
    "tiktoken": "gpt4",
    "gpt2": "gpt2",
    "bert": "bert",
}


def swap_lines(text):
    *others, one, two = text.splitlines(keepends=True)
    return "".join([*others, two, one])


def without_last_merge(text):
    document = json.loads(text)
    del document["model"]["merges"][-1]
    return json.dumps(document)


def with_scores_reversed(data):
    model = schema.ModelProto.FromString(data)
    for piece in model.pieces:
        piece.score *= -1
    return model.SerializeToString()


def without_last_line(text):
    return text[: text.rindex("\n", 0, -1) + 1]


@pytest.mark.parametrize(
    ("format_name", "file", "corrupt"),
    [
        ("huggingface", 0, without_last_merge),
        ("sentencepiece", 0, with_scores_reversed),
        ("tiktoken", 1, lambda text: text.replace("{1,3}", "{1,2}").replace(" ?", "")),
        ("gpt2", 1, without_last_line),
        ("bert", 0, swap_lines),
    ],
)
def test_a_corrupted_export_fails_the_check(format_name, file, corrupt, tmp_path, monkeypatch):
    tokenizer = train(PROSE, preset=SUITED[format_name], vocab_size=400)
    module = FORMATS[format_name].writer
    contents = list(module.write(tokenizer))
    contents[file] = corrupt(contents[file])
    monkeypatch.setattr(module, "write", lambda _: contents)

    with pytest.raises(WorkbenchError, match=r"not give the same ids\. For .* gives the ids"):
        workbench.export(tokenizer, f"{tmp_path}/new/out/", format_name)
    assert not list(tmp_path.iterdir())
    with pytest.warns(UserWarning, match=r"do not give the same ids\. For .* gives the ids"):
        report = workbench.export(tokenizer, tmp_path, format_name, allow_differences=True)
    assert not report.identical
    assert set(tmp_path.iterdir()) == set(report.files)


@pytest.mark.parametrize(
    ("format_name", "options", "cause"),
    [
        ("sentencepiece", {}, "only for unigram and sentencepiece-bpe.*huggingface, tiktoken"),
        ("sentencepiece", {"algorithm": "unigram", "split": "gpt2"}, "sentencepiece pre-tokenizer"),
        ("tiktoken", {"lowercase": True}, "does not normalize.*These can: huggingface, gpt2, csv"),
        ("bert", {"preset": "bert", "special_tokens": ["[A]\n"]}, "whitespace.*huggingface"),
        ("huggingface", {"algorithm": "bpe", "split": "bert"}, "These can: subword-nmt, csv"),
    ],
)
def test_a_refusal_gives_the_reason_and_a_format_that_can(format_name, options, cause, tmp_path):
    with pytest.raises(WorkbenchError, match=cause):
        workbench.export(train(PROSE, vocab_size=330, **options), tmp_path / "out", format_name)

    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("format_name", "path", "files"),
    [
        ("sentencepiece", "m.model", ["m.model", "m.vocab"]),
        ("sentencepiece", "v1.5", ["v1.5.model", "v1.5.vocab"]),
        ("sentencepiece", ".", ["tokenizer.model", "tokenizer.vocab"]),
        ("tiktoken", "a/mine.tiktoken", ["a/mine.tiktoken", "a/mine.json"]),
        ("tiktoken", "mine", ["mine", "mine.json"]),
        ("bert", "mine.txt", ["mine.txt"]),
    ],
)
def test_files_are_named_after_the_path_and_never_replaced_unasked(
    format_name, path, files, tmp_path
):
    tokenizer = train(PROSE, preset=SUITED[format_name], vocab_size=330)

    report = workbench.export(tokenizer, tmp_path / path, format_name)

    assert list(report.files) == [tmp_path / name for name in files]
    assert {file for file in tmp_path.rglob("*") if file.is_file()} == set(report.files)
    assert workbench.load(report.files[0]).vocab_size == tokenizer.vocab_size
    for file in report.files[:-1]:
        file.unlink()
    with pytest.raises(WorkbenchError, match="exists already"):
        workbench.export(tokenizer, tmp_path / path, format_name)


def test_roles_and_added_tokens_reach_transformers_and_come_back(tmp_path):
    tokenizer = train(PROSE, preset="bert", vocab_size=200)
    the, of = (tokenizer.encode(word).ids for word in ("the", "of"))

    workbench.export(tokenizer, tmp_path / "plain", add_start=False, add_end=False)
    workbench.export(tokenizer, tmp_path / "added", add_start=True, add_end=True, mask_token="")

    plain, added = (AutoTokenizer.from_pretrained(tmp_path / name) for name in ("plain", "added"))
    assert plain("the")["input_ids"] == the
    assert (plain.pad_token, plain.unk_token, plain.mask_token) == ("[PAD]", "[UNK]", "[MASK]")
    pair = added("the", "of", return_token_type_ids=True)
    assert pair["input_ids"] == [2, *the, 3, *of, 3]
    assert pair["token_type_ids"] == [0] * (len(the) + 2) + [1] * (len(of) + 1)
    assert (added.cls_token, added.sep_token, added.mask_token) == ("[CLS]", "[SEP]", None)
    again = workbench.load(tmp_path / "added")
    assert again.encode("the").ids == the
    report = workbench.export(again, tmp_path / "again")
    assert all(
        it.read_bytes() == (tmp_path / "added" / it.name).read_bytes() for it in report.files
    )


def test_a_start_token_alone_is_added_as_llamas_is(tmp_path):
    tokenizer = train(PROSE, preset="llama2", vocab_size=330)
    the = tokenizer.encode("the").ids

    workbench.export(tokenizer, tmp_path, add_start=True, padding_token="</s>")
    workbench.export(
        tokenizer, tmp_path / "m", "sentencepiece", start_token="", padding_token="<s>"
    )

    theirs = AutoTokenizer.from_pretrained(tmp_path)
    assert theirs("the", "the")["input_ids"] == [1, *the, 1, *the]
    assert (theirs.pad_token_id, theirs.eos_token_id, len(theirs)) == (2, 2, 330)
    model = sentencepiece.SentencePieceProcessor(model_file=str(tmp_path / "m.model"))
    assert (model.unk_id(), model.bos_id(), model.eos_id(), model.pad_id()) == (0, -1, 2, 1)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"mask_token": "the"}, "“the” is not one. This tokenizer has “<s>” and “</s>”"),
        ({"unknown_token": "<s>"}, "unknown token is “<unk>”"),
        ({"add_end": True, "end_token": ""}, "say which special token"),
        ({"start_token": "</s>", "format": "csv"}, "cannot take other roles"),
        ({"add_end": True, "format": "sentencepiece"}, "no way to add.*These can: huggingface"),
    ],
)
def test_impossible_roles_are_refused(options, cause, tmp_path):
    with pytest.raises(WorkbenchError, match=cause):
        workbench.export(train(PROSE, preset="llama2", vocab_size=330), tmp_path, **options)


@pytest.mark.parametrize(
    "normalizer", NORMALIZERS[1:], ids=lambda it: "+".join(map(str, it.options))
)
def test_sentencepiece_normalizes_as_we_do(normalizer, tmp_path):
    options = {"normalize": normalizer.options.form, "vocab_size": 1000} | {
        name: getattr(normalizer.options, name) for name in ("lowercase", "strip_accents")
    }
    tokenizer = train(CORPUS, algorithm="sentencepiece-bpe", **options)
    composed = [chr(code) for code in range(0xC0, 0x3100) if unicodedata.decomposition(chr(code))]
    sample = " ".join(
        [*composed, *(unicodedata.normalize("NFD", it) for it in composed), "각 ㄱㅏ"]
    )

    assert workbench.export(tokenizer, tmp_path, "sentencepiece").identical

    theirs = sentencepiece.SentencePieceProcessor(model_file=str(tmp_path / "tokenizer.model"))
    assert theirs.decode(theirs.encode(sample)).split(" ") == normalizer.apply(sample).split(" ")


def test_a_marker_excuses_no_other_difference_in_its_text(tokenizer):
    def encode(text):
        return tokenizer.encode(text.replace("▁", "").replace("cat", "dog")).ids

    excused, caught = (
        finish(compare(tokenizer, "it", Reloaded(encode), [t], ["▁"])) for t in ("a▁b", "▁cat")
    )

    assert (excused.difference, excused.markers) == (None, ("▁",))
    assert "it gives the ids" in caught.difference


def test_a_known_limit_of_a_library_is_named_as_the_cause(tmp_path):
    tokenizer = train(PROSE, algorithm="unigram", byte_fallback=False, vocab_size=100)

    with pytest.raises(WorkbenchError, match="Without byte fallback"):
        workbench.export(tokenizer, tmp_path, "sentencepiece")


def test_text_that_a_pattern_leaves_unmatched_is_not_dropped_by_tiktoken(tmp_path):
    tokenizer = train(CORPUS, pattern=r" ?\p{L}+", vocab_size=600, special_tokens=["<s>"])

    assert workbench.export(tokenizer, tmp_path, "tiktoken").identical
    assert workbench.load(tmp_path).spec.pipeline == tokenizer.spec.pipeline


@given(st.lists(st.text("abc", min_size=1, max_size=14), min_size=1, max_size=8))
def test_merges_are_recovered_from_the_order_of_the_tokens(words):
    merges = train(words, vocab_size=290).merges

    ranks = {piece: at for at, piece in enumerate([*"abc", *map("".join, merges)])}

    assert Listing(ranks, []).bpe(ranks).merges == merges


def test_the_table_lists_every_token_and_holds_no_formula(tmp_path):
    tokenizer = train(["=SUM(A1) -1 @x +y 007 TRUE\n"] * 3, split="whitespace", vocab_size=290)

    (file,) = workbench.export(tokenizer, tmp_path / "table.csv", "csv").files

    rows = list(csv.DictReader(io.StringIO(file.read_text(encoding="utf-8-sig"), newline="")))
    assert [bytes.fromhex(row["bytes"][2:]) for row in rows] == [
        tokenizer.decode_bytes([int(row["id"])]) for row in rows
    ]
    assert len(rows) == tokenizer.vocab_size
    tokens = {row["token"] for row in rows}
    assert tokens >= {"'=SUM(A1)", "'-1", "'@x", "'+y", "'007", "'TRUE", "7", "↵", "⟨E0⟩"}
    assert not any(cell.startswith(tuple("=+-@\t\r")) for row in rows for cell in row.values())


def test_numbers_stay_numbers_in_a_spreadsheet():
    assert as_csv([[-1.5, 3, "a;=b", " =1"]]).decode("utf-8-sig") == '-1.5,3,"a;=b","\' =1"\r\n'
