"""A flag marks a figure of cost when the tokenizer does not give the text back."""

LOSSY, INEXACT = "†", "*"
"""The two flags. The graver one compares greater, so `max` combines them."""

SEEN = "‡"
"""A comparison adds this flag to either of the others."""

FLAGS = {
    LOSSY: "Lossy: it drops text, which makes it look cheaper than it is.",
    INEXACT: "Inexact: decoding changes details such as spacing or case.",
    SEEN: "Trained on this text, which flatters it.",
}

TOLERATED_LOSS = 0.005
"""The share of unknown tokens or lost characters from which a tokenizer counts as lossy."""


def flag_of_loss(share: float) -> str:
    """Return the flag for a share of unknown tokens or of lost characters.

    >>> [flag_of_loss(share) for share in (0, 0.001, 0.005)]
    ['', '*', '†']
    """
    return LOSSY if share >= TOLERATED_LOSS else INEXACT if share > 0 else ""


def flagged(figure: str, flag: str) -> str:
    """Put the flag, if there is one, before a figure."""
    return f"{flag} {figure}".strip()


def explained(*flags: str) -> str:
    """Return the meaning of each flag that is among `flags`."""
    return " ".join(
        flagged(meaning, flag) for flag, meaning in FLAGS.items() if flag in "".join(flags)
    )
