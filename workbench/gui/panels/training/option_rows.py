"""These rows give each training option its label, input and explanation."""

from workbench.families.catalogue import ALGORITHMS, NAMED_OPTIONS, PRESETS, RATIO_ADVICE
from workbench.gui.panels.training import fields
from workbench.text.splits import SPLITS

Row = tuple[str, fields.Input, str]


def _named(option: str) -> fields.Input:
    return fields.choice(NAMED_OPTIONS[option])


def usual_rows() -> dict[str, Row]:
    """Return the rows that the panel shows."""
    return {
        "preset": (
            "Preset",
            fields.choice({name: each.label for name, each in PRESETS.items()} | {None: "Custom"}),
            "Sets the options below to those of a well-known kind of tokenizer.",
        ),
        "algorithm": (
            "Algorithm",
            fields.choice({name: each.label for name, each in ALGORITHMS.items()}),
            "\n".join(f"{each.label}: {each.description}" for each in ALGORITHMS.values()),
        ),
        "score": (
            "Score",
            _named("score"),
            "Which pair is joined next. Ratio is the textbook's: the pair's count over the counts "
            "of its parts. Likelihood is the gain in log-likelihood. Frequency is the count, as in "
            f"Hugging Face's trainer. {RATIO_ADVICE}",
        ),
        "vocab_size": (
            "Vocabulary",
            fields.vocabulary_size(),
            "How many tokens to reach. Be generous: the slider shows every smaller size too.",
        ),
        "split": (
            "Split",
            fields.choice({name: each.label for name, each in SPLITS.items()} | {None: "Pattern"}),
            "How text is cut into words; no token spans two. The default keeps vowel signs in "
            "their word, which Hindi, Thai and Burmese need.",
        ),
        "pattern": (
            "Pattern",
            fields.line(),
            "A regular expression that matches one word. Text between matches is a word too.",
        ),
        "held_out": (
            "Held out",
            fields.percentage(0, 0.01, 0.05, 0.1, 0.2),
            "Passages that are measured but not trained on, to show how new text would fare.",
        ),
    }


def text_rows() -> dict[str, Row]:
    """Return the dialog's rows about the text and the special tokens."""
    groupings = {"runs": "Whole runs", "threes": "Up to three", "single": "One by one"}
    return {
        "digits": (
            "Digits",
            fields.choice({None: "As the split has them"} | groupings),
            "How many digits may stay together in one word.",
        ),
        "normalize": (
            "Unicode form",
            fields.choice({None: "Unchanged"} | NAMED_OPTIONS["normalize"]),
            "NFC joins letters with their accents. NFKC also turns ﬁ into fi and ² into 2.",
        ),
        "lowercase": ("", fields.switch("Lowercase"), "Read every capital as a small letter."),
        "strip_accents": (
            "",
            fields.switch("Strip accents"),
            "Read é as e. This also removes many vowel signs of Hindi and Thai.",
        ),
        "word_counts": (
            "",
            fields.switch("Lines are word counts"),
            "Read each line of the corpus as a word and how often it occurs, such as “lower 5”.",
        ),
        "special_tokens": (
            "Special tokens",
            fields.lines("One per line, such as <|endoftext|>"),
            "Each gets an id of its own, and is never split or joined.",
        ),
        "special_position": (
            "Their ids",
            _named("special_position"),
            "Ids that come first stay the same at every vocabulary size.",
        ),
    }


def algorithm_rows() -> dict[str, Row]:
    """Return the dialog's rows that belong to particular algorithms."""
    return {
        "min_frequency": (
            "Minimum frequency",
            fields.number(1),
            "Learn no token that occurs less often.",
        ),
        "max_token_length": (
            "Longest token",
            fields.number(0, unset="The default"),
            "In characters, or in bytes for byte-level BPE, which by default has no limit.",
        ),
        "ties": (
            "Ties",
            _named("ties"),
            "Which pair wins when scores are equal. Hugging Face takes the lowest ids.",
        ),
        "end_of_word": (
            "End of word",
            _named("end_of_word"),
            "Whether </w> starts as a symbol of its own, or fused to the word's last character.",
        ),
        "character_coverage": (
            "Character coverage",
            fields.percentage(1, 0.9999, 0.9995, 0.995),
            "Keep the commonest characters, until they make up this share of the text.",
        ),
        "byte_fallback": (
            "",
            fields.switch("Byte fallback"),
            "Spell other characters as their bytes, so that nothing is unknown.",
        ),
        "drop_used_up": (
            "",
            fields.switch("Drop used-up pieces"),
            "Leave out a piece once later merges have taken all its occurrences.",
        ),
        "seed_pieces": (
            "Start from",
            _named("seed_pieces"),
            "The pieces that pruning starts from.",
        ),
        "counts": (
            "Counts",
            _named("counts"),
            "Count pieces over every split of a word, by its probability, or in the best alone.",
        ),
        "pruning": ("Pruning", _named("pruning"), "Which pieces each round removes."),
        "prune_share": (
            "Share per round",
            fields.percentage(0.1, 0.25, 0.5),
            "How many of the pieces each round removes.",
        ),
        "cutoff": (
            "Cutoff",
            fields.percentage(1e-6, 1e-5, 1e-4),
            "Pieces that are less probable than this are removed.",
        ),
    }
