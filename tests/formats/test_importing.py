import json
import random
import shutil
from base64 import b64encode

import pytest
import tiktoken
import tokenizers
from tiktoken.load import load_tiktoken_bpe

import workbench
from tests.support import PROSE, data_path, flores, hub_file, shared_hard_strings, train
from workbench import Project, WorkbenchError
from workbench.analysis.metrics.curves import with_curve
from workbench.base.jobs import finish
from workbench.corpus.sources import blocks_of
from workbench.formats.hard_strings import HARD_STRINGS
from workbench.formats.huggingface import writing as huggingface
from workbench.text.counting.count import count_words
from workbench.text.splits import pattern_for

CORPUS = [*PROSE, *HARD_STRINGS * 3]
TEXTS = [*HARD_STRINGS, *PROSE[:20], "a<s>b<|endoftext|> <mask>[SEP]"]

OWN_EXPORTS = [
    ("tiktoken", {"preset": "gpt4"}, {}),
    ("tiktoken", {"special_tokens": ["<s>", "EOS"]}, {}),
    ("gpt2", {"preset": "gpt2"}, {}),
    (
        "gpt2",
        {"special_tokens": ["EOS"], "lowercase": True},
        {"split": "default", "lowercase": True, "special_tokens": ["EOS"]},
    ),
    ("bert", {"preset": "bert"}, {}),
    ("bert", {"algorithm": "wordpiece", "special_tokens": ["<s>"], "special_position": "last"}, {}),
    ("sentencepiece", {"preset": "llama2"}, {}),
    ("sentencepiece", {"preset": "t5", "special_position": "last"}, {}),
]


def ids_of(tokenizer, texts=TEXTS):
    return [tokenizer.encode(text).ids for text in texts]


def stored(tokenizer, folder):
    project = Project.open(folder / "kept.tokproj", create=True)
    project.store("kept", tokenizer)
    return project.load("kept")


@pytest.mark.parametrize(("format_name", "options", "stated"), OWN_EXPORTS)
def test_our_exports_load_as_our_own_model(format_name, options, stated, tmp_path):
    # A SentencePiece model holds no template.
    adding = {"add_start": False, "add_end": False} if format_name == "sentencepiece" else {}
    ours = train(CORPUS, vocab_size=1300, **options, **adding)
    workbench.export(ours, tmp_path, format_name)

    loaded = stored(workbench.load(tmp_path, **stated), tmp_path)

    assert huggingface.write(loaded) == huggingface.write(ours)
    assert loaded.at_size(loaded.history.min_size + 9).vocab_size == ours.history.min_size + 9


@pytest.mark.parametrize("end_of_word", ["separate", "fused"])
def test_our_codes_load_with_their_merges_and_keep_unknown_characters(end_of_word, tmp_path):
    ours = train(PROSE, algorithm="bpe", end_of_word=end_of_word, vocab_size=300)
    workbench.export(ours, tmp_path / "mine", "subword-nmt")

    loaded = stored(workbench.load(tmp_path / "mine"), tmp_path)

    assert loaded.merges == ours.merges
    assert all(loaded.encode(text).pieces == ours.encode(text).pieces for text in PROSE)
    assert "".join(loaded.encode("Ωthe theΩ").pieces) == "Ωthe</w>theΩ</w>"


def test_the_shared_codes_give_the_shared_segmentation():
    folder = data_path("reference/subword-nmt")
    tokenizer = workbench.load(folder / "bpe.ref")
    lines, expected = (
        (folder / name).read_bytes().decode().split("\n")
        for name in ("corpus.en", "corpus.bpe.ref.en")
    )

    def segmented(line):
        pieces = tokenizer.encode(line).pieces
        return " ".join(p.removesuffix("</w>") if p.endswith("</w>") else f"{p}@@" for p in pieces)

    assert [segmented(line) for line in lines] == [line.strip() for line in expected]


@pytest.mark.parametrize("format_name", ["huggingface", "tiktoken", "gpt2", "bert", "subword-nmt"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_that_windows_saved_load_alike(format_name, encoding, tmp_path):
    preset = {"bert": "bert", "subword-nmt": "textbook"}.get(format_name, "gpt2")
    files = workbench.export(
        train(PROSE, preset=preset, vocab_size=300), tmp_path, format_name
    ).files
    expected = ids_of(workbench.load(tmp_path))

    for file in files:
        file.write_bytes((file.read_bytes().decode() + "\n").replace("\n", "\r\n").encode(encoding))

    assert all(ids_of(workbench.load(path)) == expected for path in (tmp_path, files[0]))


def test_what_a_file_does_not_hold_must_be_stated_and_only_that(tmp_path):
    ours = train(PROSE, vocab_size=300)
    for name in ("gpt2", "tiktoken", "huggingface"):
        workbench.export(ours, tmp_path / name, name)
    (tmp_path / "tiktoken.json").unlink()

    for name in ("gpt2", "tiktoken"):
        with pytest.raises(WorkbenchError, match="do not name their pre-tokenizer"):
            workbench.load(tmp_path / name)
        assert ids_of(workbench.load(tmp_path / name, split="default")) == ids_of(ours)
    with pytest.raises(WorkbenchError, match="has its own pre-tokenizer"):
        workbench.load(tmp_path / "huggingface", split="gpt2")


def test_a_bert_folder_is_read_as_transformers_reads_it(tmp_path):
    (tmp_path / "vocab.txt").write_text(
        "[PAD]\n[UNK]\n[CLS]\n[SEP]\nhello \ncafé\n猫\n##猫\n", "utf-8"
    )
    (tmp_path / "added_tokens.json").write_text('{"[NEW]": 8}')
    config = {"do_lower_case": True, "strip_accents": False, "tokenize_chinese_chars": False}
    (tmp_path / "tokenizer_config.json").write_text(json.dumps(config))

    loaded = workbench.load(tmp_path)

    assert loaded.encode("Hello CAFÉ 猫猫[NEW]").ids == [4, 5, 6, 7, 8]
    again = tokenizers.Tokenizer.from_file(str(workbench.export(loaded, tmp_path / "out").files[0]))
    assert again.encode("hello").ids == [2, 4, 3]
    (tmp_path / "tokenizer_config.json").write_text("")
    with pytest.raises(WorkbenchError, match="load the tokenizer without it"):
        workbench.load(tmp_path)


def test_gpt2_files_that_are_not_byte_level_are_named_so(tmp_path):
    (tmp_path / "vocab.json").write_text('{"t": 0, "h</w>": 1, "th</w>": 2}')
    (tmp_path / "merges.txt").write_text("t h</w>\n")

    with pytest.raises(WorkbenchError, match="not byte-level"):
        workbench.load(tmp_path / "vocab.json")


def shuffle_ids(document):
    vocabulary = document["model"]["vocab"]
    ids = random.Random(0).sample(range(len(vocabulary) + 5), len(vocabulary))
    vocabulary.update(zip(vocabulary, ids, strict=True))
    document["added_tokens"][0]["id"] = vocabulary["<|endoftext|>"]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (shuffle_ids, None),
        (lambda d: d["model"].update(merges=[" ".join(it) for it in d["model"]["merges"]]), None),
        (
            lambda d: d.update(
                truncation={"max_length": 3, "strategy": "LongestFirst", "stride": 0}
            ),
            None,
        ),
        (lambda d: d.update(normalizer={"type": "NFD"}), None),
        (lambda d: d["model"].update(ignore_merges=True), None),
        (lambda d: d["added_tokens"][0].update(lstrip=True), None),
        (lambda d: d.update(normalizer={"type": "ByteLevel"}), "lack its normalizer ByteLevel"),
        (
            lambda d: d.update(pre_tokenizer={"type": "UnicodeScripts"}),
            "pre-tokenizer UnicodeScripts",
        ),
        (
            lambda d: d["pre_tokenizer"]["pretokenizers"].reverse(),
            "after its pre-tokenizer ByteLevel",
        ),
        (
            lambda d: d.update(
                decoder={
                    "type": "CTC",
                    "pad_token": "_",
                    "word_delimiter_token": "|",
                    "cleanup": True,
                }
            ),
            "decoder CTC",
        ),
    ],
)
def test_an_edited_file_gives_its_librarys_ids_whoever_runs_it(change, reason, tokenizer, tmp_path):
    document = json.loads(huggingface.write(tokenizer)[0])
    change(document)
    (tmp_path / "edited.json").write_text(json.dumps(document))
    theirs = tokenizers.Tokenizer.from_str(json.dumps(document | {"truncation": None}))

    loaded = stored(workbench.load(tmp_path / "edited.json"), tmp_path)

    assert ids_of(loaded) == ids_of(theirs)
    assert loaded.history.is_resizable != bool(reason)
    assert (reason or "") in loaded.origin
    assert loaded.merges == [
        tuple(it.split(" ") if isinstance(it, str) else it) for it in document["model"]["merges"]
    ]
    assert workbench.export(loaded, tmp_path / "out").identical
    if not reason:
        assert workbench.export(loaded.at_size(330), tmp_path / "small", "gpt2").identical


@pytest.mark.parametrize("first", [0, 200_000])
def test_ranks_that_no_merges_explain_are_whole_words_and_far_ones_need_tiktoken(first, tmp_path):
    ranks = {bytes([byte]): byte for byte in range(256)} | {b"the": 256, "猫".encode()[:2]: 257}
    lines = (f"{b64encode(token).decode()} {first + rank}\n" for token, rank in ranks.items())
    (tmp_path / "odd").write_text("".join(lines))

    loaded = stored(workbench.load(tmp_path / "odd", split="gpt2", special_tokens="<s>"), tmp_path)

    encoding = loaded.encode("the<s>猫")
    assert (encoding.ids, encoding.offsets) == (
        [first + it for it in (256, 258, 257, 0xAB)],
        [(0, 3), (3, 6), (6, 7), (6, 7)],
    )
    assert loaded.decode(encoding.ids) == "the<s>猫"
    assert workbench.evaluate(loaded, texts=["the<s>猫", "", "the"]).tokens == 5
    assert workbench.export(loaded, tmp_path / "again", "tiktoken").identical
    if not first:
        assert "whole word" in loaded.engine.explain("the", 0).note
        assert workbench.export(loaded, tmp_path / "out").identical
        return
    with pytest.raises(
        WorkbenchError, match="tiktoken library runs this tokenizer, so it has no other"
    ):
        loaded.at_size(257)
    with pytest.raises(WorkbenchError, match=r"cannot be converted\. These can: tiktoken, csv"):
        workbench.export(loaded, tmp_path / "out")


@pytest.mark.parametrize("preset", ["gpt2", "llama2", "textbook", "bert", "t5"])
def test_an_imports_curve_equals_real_encoding(preset, tmp_path):
    workbench.export(train(PROSE[:200], preset=preset, vocab_size=340), tmp_path)
    loaded, texts = workbench.load(tmp_path), [*PROSE[200:], "Ω</s><|endoftext|>"]

    record = finish(
        with_curve(loaded, finish(count_words(blocks_of(texts), loaded.spec.pipeline)))
    ).record

    for row in (0, len(record.sizes) // 2, -1):
        real = workbench.evaluate(loaded.at_size(int(record.sizes[row])), texts=texts)
        assert (record.tokens[row, 0], record.unknown[row, 0]) == (real.tokens, real.unknown)


def check_published(tokenizer, encode, texts):
    for text in texts:
        encoding = tokenizer.encode(text)
        assert encoding.ids == encode(text), ascii(text)
        starts, ends = zip(*encoding.offsets, strict=True) if encoding.ids else ((), ())
        assert (list(starts), list(ends)) == (sorted(starts), sorted(ends))
        assert all(0 <= start <= end <= len(text) for start, end in encoding.offsets)
    assert workbench.evaluate(tokenizer, texts=texts).tokens == sum(len(encode(t)) for t in texts)
    # Each token of plain text covers what it spells, whichever side the spaces are given to.
    text = "the unbelievable 😀 zebra, (twice)"
    encoding = tokenizer.encode(text)
    for token_id, (start, end) in zip(encoding.ids, encoding.offsets, strict=True):
        token = tokenizer.vocabulary.token(token_id)
        if token.data.isascii() and token_id != tokenizer.vocabulary.unknown_id:
            assert text[start:end].strip() == token.data.decode().strip()


@pytest.mark.parametrize(
    ("name", "files"),
    [
        ("openai-community/gpt2", ["merges.txt", "vocab.json"]),
        ("google-bert/bert-base-uncased", ["vocab.txt"]),
        ("google-bert/bert-base-cased", ["vocab.txt"]),
    ],
)
def test_published_bare_files_equal_their_tokenizer_json(name, files, tmp_path):
    paths = [shutil.copy(hub_file(name, file), tmp_path) for file in files]
    theirs = tokenizers.Tokenizer.from_file(str(hub_file(name)))

    loaded = workbench.load(paths[0])

    check_published(loaded, lambda text: theirs.encode(text, add_special_tokens=False).ids, TEXTS)


def test_cl100k_base_loads_as_our_own_model_and_converts(tmp_path, monkeypatch):
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", "")
    path = data_path("reference/tiktoken/cl100k_base.tiktoken")
    theirs = tiktoken.Encoding(
        "",
        pat_str=pattern_for("cl100k"),
        mergeable_ranks=load_tiktoken_bpe(str(path)),
        special_tokens={"<|endoftext|>": 100257, "<|endofprompt|>": 100276},
    )

    loaded = stored(workbench.load(path), tmp_path)

    assert (len(loaded.merges), loaded.vocab_size) == (100_000, theirs.n_vocab)
    texts = [*TEXTS, "<|endofprompt|><unused 100256>", *shared_hard_strings(), *flores()[::100]]
    check_published(loaded, lambda text: theirs.encode(text, allowed_special="all"), texts)
    assert (
        workbench.export(loaded, tmp_path / "same", "tiktoken").files[0].read_bytes()
        == path.read_bytes()
    )
    assert workbench.export(loaded, tmp_path / "converted").identical
    assert (
        workbench.load(tmp_path / "converted").at_size(5000).merges == loaded.at_size(5000).merges
    )


@pytest.mark.parametrize(
    ("format_name", "preset"),
    [("huggingface", "t5"), ("sentencepiece", "llama2"), ("tiktoken", "gpt2"), ("gpt2", "gpt2")],
)
def test_a_truncated_file_gets_a_message(format_name, preset, tmp_path):
    files = workbench.export(
        train(PROSE, preset=preset, vocab_size=340), tmp_path, format_name
    ).files
    for file in files[: 1 + (format_name == "gpt2")]:
        whole = file.read_bytes()
        for size in range(0, len(whole) - 12, len(whole) // 25):
            file.write_bytes(whole[:size])
            with pytest.raises(WorkbenchError, match="Cannot load"):
                workbench.load(files[0])
        file.write_bytes(whole)


@pytest.mark.parametrize(
    ("format_name", "preset"),
    [
        *(("huggingface", preset) for preset in ("gpt2", "bert", "t5", "llama2")),
        *(("sentencepiece", "llama2"), ("tiktoken", "gpt2"), ("gpt2", "gpt2")),
        *(("bert", "bert"), ("subword-nmt", "textbook")),
    ],
)
def test_a_damaged_file_loads_or_gets_a_message(format_name, preset, tmp_path):
    files = workbench.export(
        train(PROSE, preset=preset, vocab_size=330), tmp_path, format_name
    ).files
    chance, refusals = random.Random(0), 0
    for file in chance.choices(files, k=25):
        whole = file.read_bytes()
        at = chance.randrange(len(whole))
        file.write_bytes(
            whole[:at] + chance.choice([b"", b"9", b"-", b'"', b"\xff", b"\n"]) + whole[at + 1 :]
        )
        try:
            loaded = workbench.load(files[0])
            loaded.decode(loaded.encode(PROSE[0] + "Ω").ids)
        except WorkbenchError:
            refusals += 1
        file.write_bytes(whole)
    assert refusals


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("tokenizer.json", b"", "empty"),
        ("tokenizer.json", b"[]", "is not a tokenizer.json"),
        ("tokenizer.json", b'{"model": {', "not valid JSON, or is cut short"),
        ("tokenizer.json", b'{"a":' * 100_000, "not valid JSON"),
        ("tokenizer.json", b'{"model": {"type": "Magic"}}', "lacks 'vocab'"),
        ("config.json", b'{"hidden_size": 768}', "is JSON, but not"),
        ("vocab.json", '{"Ġ": 0}'.encode(), "one is not there"),
        ("merges.txt", "#version: 0.2\nĠ t\n".encode(), "need their vocab.json"),
        ("weights.model", b"\x80\x04\x95 a pickle", "not a SentencePiece model"),
        ("a.model", b"version https://git-lfs.example/spec/v1\n", "Git LFS"),
        ("a.vocab", b"<unk>\t0\n", "Name the .model"),
        ("a.tiktoken", b"IQ== 0\nIg== 1\n", "do not name their pre-tokenizer"),
        ("notes.txt", b"Some notes.\nAnd more.", "is not a tokenizer.json"),
        ("picture.png", b"\x89PNG\r\n\x1a\n\0\0", "is not a tokenizer.json"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_another_kind_of_file_gets_a_message(name, data, cause, tmp_path):
    (tmp_path / name).write_bytes(data)

    with pytest.raises(WorkbenchError, match=cause):
        workbench.load(tmp_path / name)
