import json

import numpy as np
import pytest
import tokenizers

import workbench
from tests.editing.kinds import PUBLISHED, of_kind
from tests.support import PROSE, flores, hub_file, in_blocks, train
from workbench import WorkbenchError
from workbench.base.jobs import finish
from workbench.formats import token_files

TEXTS = [*PROSE[:50], "a<|endoftext|>b"]


def documents_in(written):
    read = (
        np.load if written.files[0].suffix == ".npy" else lambda it: np.fromfile(it, written.dtype)
    )
    ids = np.concatenate([*map(read, written.files)])
    assert (ids.dtype.name, len(ids)) == (written.dtype, written.tokens)
    return [it.tolist() for it in np.split(ids, np.load(written.index)[1:])]


@pytest.mark.parametrize("suffix", [".npy", ".bin"])
@pytest.mark.parametrize("shard_tokens", [None, 7, 100])
@pytest.mark.parametrize("match_specials", [False, True])
def test_each_document_has_its_ids_and_an_end_token(
    suffix, shard_tokens, match_specials, tokenizer, tmp_path
):
    options = {"shard_tokens": shard_tokens, "match_specials": match_specials}

    written = workbench.tokenize(
        tokenizer, texts=TEXTS, output=tmp_path / f"ids{suffix}", **options
    )

    encoded = (tokenizer.encode(it, specials_as_text=not match_specials).ids for it in TEXTS)
    assert documents_in(written) == [[*ids, 399] for ids in encoded]
    assert (written.documents, written.dtype) == (len(TEXTS), "uint16")
    assert len(written.files) == -(-written.tokens // (shard_tokens or written.tokens))
    assert {*tmp_path.iterdir()} == {*written.files, written.index}


def test_documents_that_span_blocks_stay_whole(tokenizer, tmp_path):
    texts = ["".join(PROSE[:30]), "the", "".join(PROSE[30:90])]

    written = finish(token_files.tokenize(tokenizer, in_blocks(texts, 97), tmp_path / "ids.npy"))

    assert documents_in(written) == [[*tokenizer.encode(it).ids, 399] for it in texts]


@pytest.mark.parametrize(
    ("name", "source", "dtype"),
    [
        ("gpt2", "openai-community/gpt2", "uint16"),
        ("xlm-r", "FacebookAI/xlm-roberta-base", "uint32"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*unknown ones")
def test_the_ids_are_the_librarys(name, source, dtype, tmp_path):
    texts, theirs = flores()[::5], tokenizers.Tokenizer.from_file(str(hub_file(source)))

    written = workbench.tokenize(PUBLISHED[name](), texts=texts, output=tmp_path / "ids.bin")

    end = theirs.token_to_id(written.end_token)
    assert documents_in(written) == [
        [*it.ids, end] for it in theirs.encode_batch(texts, add_special_tokens=False)
    ]
    assert written.dtype == dtype


def test_the_smallest_type_and_the_warnings(tmp_path):
    with pytest.warns(UserWarning, match="no end token"):
        plain = workbench.tokenize(
            train(PROSE, vocab_size=256), texts=["ab", "c"], output=tmp_path / "a.bin"
        )
    with pytest.warns(UserWarning, match="1 of the tokens are unknown"):
        workbench.tokenize(of_kind("wordpiece"), texts=["the ж"], output=tmp_path / "b.bin")

    assert (tmp_path / "a.bin").read_bytes() == bytes([64, 65, 66])
    assert np.load(plain.index).tolist() == [0, 2]


def test_a_stopped_run_leaves_nothing_and_spares_the_earlier_files(tokenizer, tmp_path):
    earlier = workbench.tokenize(tokenizer, texts=["a"], output=tmp_path / "ids.npy")
    job = token_files.tokenize(
        tokenizer, in_blocks(PROSE, 500), tmp_path / "ids.npy", shard_tokens=10, overwrite=True
    )

    next(job)
    assert [it.name for it in tmp_path.rglob("*.npy")] == ["ids.npy"]
    job.close()

    assert {*tmp_path.iterdir()} == {*earlier.files, earlier.index}
    assert documents_in(earlier) == [[64, 399]]


def test_overwriting_leaves_no_shard_of_the_earlier_run(tokenizer, tmp_path):
    workbench.tokenize(tokenizer, texts=PROSE, output=tmp_path / "ids.bin", shard_tokens=500)

    with pytest.raises(WorkbenchError, match="overwrite"):
        workbench.tokenize(tokenizer, texts=["a"], output=tmp_path / "ids.bin")
    written = workbench.tokenize(
        tokenizer, texts=["a"], output=tmp_path / "ids.bin", overwrite=True
    )

    assert {*tmp_path.iterdir()} == {*written.files, written.index}


def test_the_command(run, tokenizer):
    workbench.export(tokenizer, "tok")

    code, out, _ = run("tokenize tok@300 prose.txt --document line -o ids.npy --end-token . --json")

    figures, small = json.loads(out), workbench.load("tok").at_size(300)
    assert (code, figures["documents"], figures["files"]) == (0, len(PROSE), ["ids.npy"])
    assert small.decode(np.load("ids.npy").tolist()) == "".join(f"{it}." for it in PROSE)
    assert "must end in .npy or .bin" in run("tokenize tok prose.txt -o ids.txt")[0]
    assert "no token “<eos>”" in run("tokenize tok prose.txt -o x.npy --end-token <eos>")[0]
