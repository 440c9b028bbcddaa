"""The kinds of finding, each with why it matters and what mends it. It is light to import."""

from typing import Literal, NamedTuple

LONGEST_USUAL = 32
"""A token with more characters than this is overlong."""


class FindingKind(NamedTuple):
    """What an audit says about one kind of finding."""

    title: str
    why: str
    mend: str
    remedy: Literal["remove", "trim", "extend"] = "remove"


KINDS = {
    "partial_utf8": FindingKind(
        "Partial UTF-8",
        "These tokens have two or more bytes that are not whole characters. They make rare scripts "
        "cheaper, but let a model write invalid text.",
        "Trim to a corpus to drop those that it never needs.",
        remedy="trim",
    ),
    "unreachable": FindingKind(
        "Unreachable",
        "Their own text is encoded as other tokens, so a model never learns their embeddings.",
        "Remove them with an edit, or trim to a corpus.",
    ),
    "missing_bytes": FindingKind(
        "Missing bytes",
        "These bytes have no token and no fallback. A character that needs one, and is no token "
        "itself, is lost.",
        "Extend it on text that has the characters which you need.",
        remedy="extend",
    ),
    "unused": FindingKind(
        "Unused",
        "The text never gives these tokens, so a model that is trained on it leaves their rows as "
        "they began.",
        "Trim to this text, which keeps only those that other tokens are made from.",
        remedy="trim",
    ),
    "overlong": FindingKind(
        "Overlong",
        f"Tokens of over {LONGEST_USUAL} characters mostly come from repeated boilerplate.",
        "Remove them with an edit, or train with a maximum token length.",
    ),
    "duplicates": FindingKind(
        "Duplicates",
        "After NFKC these equal another token, so a model must learn the same thing twice.",
        "Remove them with an edit, or train with a Unicode form.",
    ),
    "secrets": FindingKind(
        "Secrets",
        "A token, or a short run of them, spells what looks like a key, an address or a telephone "
        "number. Whoever gets the files can read it.",
        "Remove them with an edit. An export can also put reserved tokens in their place.",
    ),
}
