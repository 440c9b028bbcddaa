"""A long document is encoded in stretches, and every result is that of encoding it whole."""

import pytest
import sentencepiece
import tokenizers

import workbench
from tests.support import PROSE, invented_prose, train
from workbench.corpus.sources import blocks_of
from workbench.families.catalogue import ALGORITHMS
from workbench.text import batches, blocks

TEXT = "".join(invented_prose(900, seed=5)).replace("the", "the  ½")
DOCUMENTS = [TEXT, "short", TEXT.replace("\n", " "), TEXT.replace("\n", "").replace(" ", "。")]


def published(kind, folder):
    if kind.endswith("sentencepiece"):
        options = {"vocab_size": 120, "remove_extra_whitespaces": False, "minloglevel": 2}
        options["treat_whitespace_as_suffix"] = kind.startswith("library")
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(PROSE), model_prefix=folder / "theirs", **options
        )
        return workbench.load(folder / "theirs.model")
    theirs = {
        "bert": tokenizers.BertWordPieceTokenizer(),
        "library": tokenizers.BertWordPieceTokenizer(wordpieces_prefix="@@"),
        "metaspace": tokenizers.SentencePieceBPETokenizer(),
        "prefix space": tokenizers.ByteLevelBPETokenizer(add_prefix_space=True),
    }[kind]
    options = {"wordpieces_prefix": "@@"} if kind == "library" else {}
    theirs.train_from_iterator(PROSE, vocab_size=400, show_progress=False, **options)
    theirs.save(str(folder / "tokenizer.json"))
    return workbench.load(folder)


@pytest.mark.parametrize(
    "kind",
    [
        *ALGORITHMS,
        "own pattern",
        "bert",
        "metaspace",
        "prefix space",
        "sentencepiece",
        "library",
        "library sentencepiece",
    ],
)
def test_results_do_not_depend_on_the_cuts(kind, tmp_path, monkeypatch):
    if kind in (*ALGORITHMS, "own pattern"):
        options = {"algorithm": kind} if kind in ALGORITHMS else {"pattern": r" ?\p{L}+|\s+"}
        tokenizer = train(PROSE, vocab_size=380, **options)
    else:
        tokenizer = published(kind, tmp_path)
        assert tokenizer.history.is_resizable != kind.startswith("library")
    ids = [tokenizer.encode(text).ids for text in DOCUMENTS]
    whole = workbench.evaluate(tokenizer, texts=DOCUMENTS, metrics=True)
    monkeypatch.setattr(batches, "LONGEST_WHOLE_BYTES", 3000)
    monkeypatch.setattr(blocks, "CONTEXT_BYTES", 300)
    monkeypatch.setattr("workbench.corpus.sources.BLOCK_BYTES", 2000)

    encoded = workbench.encode(tokenizer, texts=DOCUMENTS)

    assert sum(block.weight < 0 for block in tokenizer.engine.stretches(blocks_of(DOCUMENTS))) > 10
    assert encoded.ids.tolist() == [token for each in ids for token in each]
    assert (encoded.bounds[1:] - encoded.bounds[:-1]).tolist() == [*map(len, ids)]
    assert workbench.evaluate(tokenizer, texts=DOCUMENTS, metrics=True) == whole
    assert workbench.evaluate(tokenizer, texts=DOCUMENTS).tokens == whole.tokens


def test_a_pattern_that_no_cut_leaves_alone_gets_the_document_whole(monkeypatch):
    monkeypatch.setattr(batches, "LONGEST_WHOLE_BYTES", 3000)
    monkeypatch.setattr("workbench.corpus.sources.BLOCK_BYTES", 5000)
    tokenizer = train(PROSE, vocab_size=300, pattern="(?s).+")

    assert sum(bool(block.data) for block in tokenizer.engine.stretches(blocks_of([TEXT]))) == 1
