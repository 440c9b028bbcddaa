"""Training with the Hugging Face and SentencePiece libraries."""

import io
import json

import sentencepiece
from tokenizers import Tokenizer, models, pre_tokenizers, trainers

import workbench
from tests.reference.sentencepiece_options import LIKE_OURS


def train_huggingface(path, vocab_size, special_tokens=()):
    """With the library's own GPT-2 split, and a line as a document."""
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    trainer = trainers.BpeTrainer(
        vocab_size=vocab_size,
        special_tokens=list(special_tokens),
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    tokenizer.train([str(path)], trainer)
    return tokenizer


def huggingface_merges(tokenizer):
    return [tuple(pair) for pair in json.loads(tokenizer.to_str())["model"]["merges"]]


def train_sentencepiece(lines, vocab_size):
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(lines),
        model_writer=model,
        model_type="unigram",
        vocab_size=vocab_size,
        **LIKE_OURS,
    )
    return sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())


def held_out_unigram_tokens(lines, vocab_size):
    """Ours and SentencePiece's, when the last tenth of the lines is held out."""
    training, held_out = lines[: -len(lines) // 10], lines[-len(lines) // 10 :]
    ours = workbench.train(
        texts=training, algorithm="unigram", vocab_size=vocab_size, progress=False
    )
    theirs = train_sentencepiece(training, vocab_size)
    assert ours.vocab_size == theirs.vocab_size()
    tokens = workbench.evaluate(ours, texts=held_out, progress=False).tokens
    return tokens, sum(map(len, theirs.encode(held_out)))
