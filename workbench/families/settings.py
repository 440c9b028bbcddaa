"""Everything that decides a vocabulary, apart from the corpus."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from numbers import Integral, Real
from typing import Any

from workbench.base.arguments import special_tokens_in
from workbench.base.errors import WorkbenchError, require_choice
from workbench.families import catalogue
from workbench.families.catalogue import ALGORITHMS, NAMED_OPTIONS, PRESETS
from workbench.text.normalizer import Normalizer
from workbench.text.passages import LONGEST_PASSAGE, HeldOut
from workbench.text.pipeline import Pipeline
from workbench.text.splits import SPLITS, UNICODE_VERSION, pattern_for

_COMMON_OPTIONS: dict[str, Any] = {
    "vocab_size": catalogue.DEFAULT_VOCAB_SIZE,
    "normalize": None,
    "lowercase": False,
    "strip_accents": False,
    "special_tokens": (),
    "special_position": "first",
    "held_out": 0,
    "word_counts": False,
}
_SPLIT_OPTIONS = ("split", "digits", "pattern")
REMEDY_OPTIONS = ("global_merges", "extends")


@dataclass(frozen=True)
class Settings:
    """Expanded and checked: it holds the pattern itself, never a split's or a preset's name.

    An option that the algorithm lacks is `None`.
    """

    algorithm: str
    vocab_size: int
    pattern: str
    normalize: str | None
    lowercase: bool
    strip_accents: bool
    special_tokens: tuple[str, ...]
    special_position: str
    held_out: float
    word_counts: bool
    min_frequency: int
    max_token_length: int | None = None
    ties: str | None = None
    character_coverage: float | None = None
    byte_fallback: bool | None = None
    end_of_word: str | None = None
    score: str | None = None
    drop_used_up: bool | None = None
    seed_pieces: str | None = None
    seed_vocabulary: tuple[str, ...] | None = None
    counts: str | None = None
    pruning: str | None = None
    prune_share: float | None = None
    cutoff: float | None = None
    global_merges: int | None = None
    """Present only in a parity-aware run."""
    extends: str | None = None
    """The name of the tokenizer that is extended, if any."""
    longest_passage: int | None = None
    """Present only in a run from a project of format 3, which held longer documents out whole."""

    @classmethod
    def from_options(cls, preset: str | None = None, **options: Any) -> "Settings":
        """An option that is missing or `None` comes from the preset, or else is the default."""
        given = {name: value for name, value in options.items() if value is not None}
        given.pop("unicode_version", None)
        longest_passage = checked_option("longest_passage", given.pop("longest_passage", None))
        if given.get("seed_vocabulary"):
            given.setdefault("seed_pieces", "vocabulary")
        preset_options = PRESETS[require_choice("preset", preset or "general", PRESETS)].options
        wanted = preset_options | given
        if "special_tokens" in given:
            wanted["special_tokens"] = _joined(
                preset_options.get("special_tokens", ()), special_tokens_in(given["special_tokens"])
            )
        name = require_choice("algorithm", wanted.get("algorithm", "byte-bpe"), ALGORITHMS)
        defaults = _COMMON_OPTIONS | ALGORITHMS[name].options
        if ALGORITHMS[name].takes_remedies:
            defaults |= dict.fromkeys(REMEDY_OPTIONS)
        elif "global_merges" in given:
            raise WorkbenchError(f"Only BPE can be parity-aware, and {name} is not BPE.")
        for option in given.keys() - {"algorithm", *_SPLIT_OPTIONS, *defaults}:
            raise WorkbenchError(f"The {name} algorithm has no option {option.replace('_', '-')}.")
        values = {option: wanted.get(option, default) for option, default in defaults.items()}
        checked = {option: checked_option(option, value) for option, value in values.items()}
        checked["longest_passage"] = longest_passage
        settings = cls(name, pattern=_pattern(given, wanted, ALGORITHMS[name].split), **checked)
        settings._check_together()
        return settings

    def for_algorithm(self, algorithm: str, vocab_size: int, **options: object) -> "Settings":
        """Another algorithm takes over the common options, and has its own split and defaults."""
        kept = self.as_json().items()
        shared = {
            name: v for name, v in kept if algorithm == self.algorithm or name in _COMMON_OPTIONS
        }
        shared.update(options, algorithm=algorithm, vocab_size=vocab_size)
        return self.from_options(**shared)

    def parity_aware(self) -> "Settings":
        options = self.as_json()
        options.setdefault("global_merges", 0)
        return self.from_options(**options)

    @property
    def unknown_token(self) -> str | None:
        """The token for text that the vocabulary cannot spell, if the algorithm needs one."""
        return ALGORITHMS[self.algorithm].unknown_token

    @property
    def added_tokens(self) -> tuple[str, ...]:
        """The special tokens in the order of their ids, with the unknown token among them."""
        unknown, tokens = self.unknown_token, self.special_tokens
        return tokens if unknown is None or unknown in tokens else (unknown, *tokens)

    @property
    def pipeline(self) -> Pipeline:
        """The steps from text to words."""
        normalizer = Normalizer.of(self.normalize, self.lowercase, self.strip_accents)
        specials = tuple(token for token in self.special_tokens if token != self.unknown_token)
        return Pipeline(self.pattern, normalizer, specials, ALGORITHMS[self.algorithm].spaces)

    @property
    def held_out_rule(self) -> HeldOut:
        return HeldOut(self.held_out, self.longest_passage or LONGEST_PASSAGE)

    @property
    def advice(self) -> str | None:
        return catalogue.RATIO_ADVICE if self.score == "ratio" else None

    def as_json(self) -> dict[str, Any]:
        """Also valid as the options of `from_options`."""
        values = ((field.name, getattr(self, field.name)) for field in fields(self))
        present = {
            name: list(v) if isinstance(v, tuple) else v for name, v in values if v is not None
        }
        return present | {"unicode_version": UNICODE_VERSION}

    def require_room_for(self, symbols: int, what: str) -> None:
        reserved = len(self.added_tokens)
        if self.vocab_size < symbols + reserved:
            needs = [f"{symbols:,} for {what}"] * bool(symbols)
            needs += [f"{reserved:,} for special and unknown tokens"] * bool(reserved)
            raise WorkbenchError(
                f"The vocabulary size {self.vocab_size:,} is below the minimum of "
                f"{symbols + reserved:,}, which is {' and '.join(needs)}."
            )

    def _check_together(self) -> None:
        has_bytes = self.byte_fallback or ALGORITHMS[self.algorithm].unknown_token is None
        self.require_room_for(256 if has_bytes else 0, "the bytes")
        if self.vocab_size > catalogue.LARGEST_VOCAB_SIZE:
            raise WorkbenchError(
                f"The vocabulary size {self.vocab_size:,} is above the maximum of "
                f"{catalogue.LARGEST_VOCAB_SIZE:,}."
            )
        if self.word_counts and self.held_out:
            raise WorkbenchError("Word counts have no passages to hold out. Hold out nothing.")
        if (self.seed_pieces == "vocabulary") != bool(self.seed_vocabulary):
            raise WorkbenchError(
                "To seed from a vocabulary, name its tokenizer, and no other kind of seed pieces."
            )
        unused = "prune_share" if self.pruning == "cutoff" else "cutoff"
        if getattr(self, unused) != ALGORITHMS[self.algorithm].options.get(unused):
            raise WorkbenchError(f"Pruning by {self.pruning} takes no {unused.replace('_', '-')}.")
        Pipeline(self.pattern, special_tokens=self.special_tokens)


OPTION_NAMES = {"preset", *_SPLIT_OPTIONS, *(field.name for field in fields(Settings))}
"""What `Settings.from_options` takes."""


def _joined(of_preset: tuple[str, ...], given: tuple[str, ...]) -> tuple[str, ...]:
    """A preset's special tokens come first, unless none is wanted, or all are given in order."""
    if not given or set(of_preset) <= set(given):
        return given
    return (*of_preset, *(token for token in given if token not in of_preset))


def _pattern(given: dict[str, Any], wanted: dict[str, Any], usual_split: str) -> str:
    if "pattern" not in given:
        split = require_choice("split", wanted.get("split", usual_split), SPLITS)
        # Other options may have replaced the preset's split with one that has no such grouping.
        inherited = (
            wanted.get("digits") if wanted.get("digits") in SPLITS[split].groupings else None
        )
        return pattern_for(split, given.get("digits", inherited))
    if "split" in given or "digits" in given:
        raise WorkbenchError(
            "A pattern of your own replaces the split and its digit grouping. "
            "Give the pattern or those, not both."
        )
    return str(getattr(given["pattern"], "pattern", given["pattern"]))


def checked_option(option: str, value: Any) -> Any:
    if value is None or (option == "normalize" and str(value).lower() == "none"):
        return None
    if option in NAMED_OPTIONS:
        return require_choice(option.replace("_", " "), value, NAMED_OPTIONS[option])
    if option in _CHECKS:
        return _CHECKS[option](value)
    if value not in (True, False):
        raise WorkbenchError(f"The option {option} is True or False, not {value!r}.")
    return bool(value)


def _whole_number(what: str, least: int | None = None) -> Callable[[Any], int]:
    def check(value: Any) -> int:
        if not isinstance(value, Integral):
            raise WorkbenchError(f"The {what} must be a whole number, not {value!r}.")
        if least is not None and int(value) < least:
            raise WorkbenchError(f"The {what} must be at least {least}, not {value}.")
        # Kernels take 64-bit numbers, and nothing that is counted comes near this.
        return min(int(value), 1 << 62)

    return check


def _share(what: str, limits: str, is_within: Callable[[float], bool]) -> Callable[[Any], float]:
    def check(value: Any) -> float:
        if not (isinstance(value, Real) and is_within(float(value))):
            raise WorkbenchError(f"The {what} must be {limits} (0.05 is 5%), not {value!r}.")
        return float(value)

    return check


_CHECKS: dict[str, Callable[[Any], Any]] = {
    "vocab_size": _whole_number("size"),
    "min_frequency": _whole_number("minimum frequency", 0),
    "max_token_length": _whole_number("maximum token length", 1),
    "held_out": _share("held-out share", "at least 0 and below 1", lambda x: 0 <= x < 1),
    "character_coverage": _share("character coverage", "above 0, up to 1", lambda x: 0 < x <= 1),
    "prune_share": _share("share to prune", "from 0.01 to below 1", lambda x: 0.01 <= x < 1),
    "cutoff": _share("cutoff", "above 0 and below 1", lambda x: 0 < x < 1),
    "global_merges": _whole_number("number of global merges", 0),
    "longest_passage": _whole_number("longest passage", 100),
    "extends": str,
    "special_tokens": special_tokens_in,
    "seed_vocabulary": tuple,
}
