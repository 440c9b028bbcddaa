"""The options that decide a vocabulary."""

from collections.abc import Iterable
from typing import Annotated, Any

from typer import BadParameter, Option

from workbench.cli.groups import option_group
from workbench.families import catalogue
from workbench.text.splits import DIGIT_GROUPS, SPLITS


def _one_of(names: Iterable[str], meaning: str) -> object:
    return Option(metavar="NAME", help=f"{meaning}: {', '.join(names)}.")


def _named(option: str, meaning: str) -> object:
    return _one_of(catalogue.NAMED_OPTIONS[option], meaning)


def _share(meaning: str) -> object:
    return Option(metavar="SHARE", parser=_parse_share, help=meaning)


def _parse_share(text: str) -> float:
    try:
        return float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError as error:
        raise BadParameter(f"{text!r} is not a share such as 0.05 or 5%.") from error


def _given(
    preset: Annotated[str | None, _one_of(catalogue.PRESETS, "Defaults for the options")] = None,
    algorithm: Annotated[
        str | None, _one_of(catalogue.ALGORITHMS, "The algorithm; the first is the default")
    ] = None,
    vocab_size: Annotated[
        int | None,
        Option(metavar="N", help=f"All tokens included. Default: {catalogue.DEFAULT_VOCAB_SIZE}."),
    ] = None,
    split: Annotated[str | None, _one_of(SPLITS, "How text is cut into words")] = None,
    pattern: Annotated[
        str | None, Option(metavar="REGEX", help="Matches words, in place of a split.")
    ] = None,
    digits: Annotated[str | None, _one_of(DIGIT_GROUPS, "How the split groups digits")] = None,
    normalize: Annotated[str | None, _named("normalize", "A Unicode form, or none")] = None,
    lowercase: Annotated[bool | None, Option(help="Lowercase the text.")] = None,
    strip_accents: Annotated[bool | None, Option(help="Remove accents.")] = None,
    special_tokens: Annotated[
        list[str] | None,
        Option(
            "--special-token",
            metavar="TEXT",
            help="Never split or merged. Repeatable; joins a preset's.",
        ),
    ] = None,
    special_position: Annotated[
        str | None, _named("special_position", "Where the special tokens' ids go")
    ] = None,
    min_frequency: Annotated[
        int | None, Option(metavar="N", help="Learn nothing that occurs less often. Default: 2.")
    ] = None,
    max_token_length: Annotated[
        int | None, Option(metavar="N", help="In characters; in bytes for byte-bpe.")
    ] = None,
    ties: Annotated[str | None, _named("ties", "Which of equal pairs wins")] = None,
    character_coverage: Annotated[
        float | None, _share("Keep the commonest characters, up to this share of the text.")
    ] = None,
    byte_fallback: Annotated[
        bool | None, Option(help="Spell other characters as bytes (sentencepiece-bpe, unigram).")
    ] = None,
    end_of_word: Annotated[str | None, _named("end_of_word", "What </w> is in bpe")] = None,
    score: Annotated[str | None, _named("score", "What chooses WordPiece's merges")] = None,
    drop_used_up: Annotated[
        bool | None, Option(help="Leave out pieces that later merges use up.")
    ] = None,
    seed_pieces: Annotated[str | None, _named("seed_pieces", "What Unigram starts from")] = None,
    counts: Annotated[str | None, _named("counts", "How Unigram counts pieces")] = None,
    pruning: Annotated[str | None, _named("pruning", "Which pieces Unigram removes")] = None,
    prune_share: Annotated[float | None, _share("Of the pieces, each round.")] = None,
    cutoff: Annotated[float | None, _share("The probability for --pruning cutoff.")] = None,
    held_out: Annotated[float | None, _share("Measured but not trained on: 0.05 or 5%.")] = None,
    word_counts: Annotated[
        bool | None, Option(help="Each line is a word and how often it occurs.")
    ] = None,
    global_merges: Annotated[
        int | None, Option(metavar="N", help="With --parity: so many ordinary merges come first.")
    ] = None,
) -> dict[str, Any]:
    """Those that are left out come from the preset, or have their defaults."""
    return {name: value for name, value in locals().items() if value is not None}


with_settings_options = option_group("given", _given)
