"""Training with Hugging Face's `BpeTrainer`."""

import json

from tokenizers import Tokenizer, models, pre_tokenizers, trainers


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
