"""A small tokenizer of every kind that can be adapted, some published ones, and their libraries."""

from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

import sentencepiece
from transformers import AutoTokenizer

import workbench
from tests.formats.published import LOOK_ALIKES, from_hub, sentencepiece_model
from tests.support import PROSE, train, wheel_file

_OWN = {
    "byte-bpe": {"preset": "gpt2"},
    "llm": {"preset": "llm", "reserved": 2, "multiple_of": 1},
    "llama2": {"preset": "llama2"},
    "bpe": {"algorithm": "bpe", "vocab_size": 150},
    "fused": {"algorithm": "bpe", "end_of_word": "fused", "vocab_size": 150},
    "wordpiece": {"preset": "bert", "vocab_size": 200},
    "unigram": {"algorithm": "unigram"},
    "t5": {"preset": "t5", "byte_fallback": False, "vocab_size": 120},
}
_SENTENCEPIECE = {
    "spm-bpe": {"model_type": "bpe", "byte_fallback": True},
    "spm-unigram": {"normalization_rule_name": "identity"},
}
_ALIKE = {make.__name__: make for make in LOOK_ALIKES}
KINDS = [*_OWN, *_SENTENCEPIECE, *_ALIKE]

PUBLISHED = {
    "gpt2": partial(from_hub, "openai-community/gpt2"),
    "pythia": partial(from_hub, "EleutherAI/pythia-70m"),
    "smollm2": partial(from_hub, "HuggingFaceTB/SmolLM2-135M-Instruct"),
    "roberta": partial(from_hub, "FacebookAI/roberta-base"),
    "bert": partial(from_hub, "google-bert/bert-base-cased"),
    "mbert": partial(from_hub, "google-bert/bert-base-multilingual-cased"),
    "t5": partial(from_hub, "google-t5/t5-small"),
    "xlm-r": partial(from_hub, "FacebookAI/xlm-roberta-base"),
    "mistral": lambda: workbench.load(wheel_file("mistral_common/data/tokenizer.model.v1")),
    "llama3": lambda: workbench.load(wheel_file("llama_models/llama3/tokenizer.model")),
}


@cache
def of_kind(kind):
    if kind in _OWN:
        return train(PROSE, **{"vocab_size": 380} | _OWN[kind])
    with TemporaryDirectory() as folder:
        if kind in _ALIKE:
            _ALIKE[kind]().save(str(path := Path(folder, "tokenizer.json")))
        else:
            (path := Path(folder, "a.model")).write_bytes(
                sentencepiece_model(**_SENTENCEPIECE[kind])
            )
        return workbench.load(path)


def format_of(tokenizer):
    """The format that the tokenizer came in."""
    return "sentencepiece" if tokenizer.spec.offsets == "sentencepiece" else "huggingface"


def in_its_library(tokenizer, folder, texts):
    """The ids that transformers or SentencePiece gives with the exported files."""
    report = workbench.export(tokenizer, folder, format_of(tokenizer))
    if format_of(tokenizer) == "sentencepiece":
        return sentencepiece.SentencePieceProcessor(str(report.files[0])).encode(texts)
    return AutoTokenizer.from_pretrained(folder)(texts, add_special_tokens=False).input_ids


def new_unreachable(tokenizer):
    found = workbench.audit(tokenizer).findings["unreachable"].ids
    return tokenizer.pieces([it for it in found if it >= tokenizer.id_map.old_size])
