"""The signs that go with a figure of cost when the tokenizer does not give the text back."""

LOSSY, INEXACT = "†", "*"
"""The graver one is the greater, so `max` combines them."""

FLAGS = {
    LOSSY: "Lossy: it drops text, which makes it look cheaper than it is.",
    INEXACT: "Inexact: decoding changes details such as spacing or case.",
}

TOLERATED_LOSS = 0.005
"""From this share of unknown tokens or lost characters on, a tokenizer looks cheaper than it is."""


def flag_of_loss(share: float) -> str:
    """For a share of unknown tokens or of lost characters."""
    return LOSSY if share >= TOLERATED_LOSS else INEXACT if share > 0 else ""


def flagged(figure: str, flag: str) -> str:
    return f"{flag} {figure}".strip()


def explained(*flags: str) -> str:
    return " ".join(flagged(meaning, flag) for flag, meaning in FLAGS.items() if flag in flags)
