"""SentencePiece's options for our defaults: no normalizing, spaces kept, cuts by script."""

LIKE_OURS = {
    "normalization_rule_name": "identity",
    "remove_extra_whitespaces": False,
    "allow_whitespace_only_pieces": True,
    "byte_fallback": True,
    "split_by_unicode_script": True,
    "max_sentence_length": 1 << 20,
    "bos_id": -1,
    "eos_id": -1,
    "minloglevel": 2,
}
