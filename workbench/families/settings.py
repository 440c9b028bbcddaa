"""Settings hold everything but the corpus that decides a vocabulary."""

import os
from dataclasses import dataclass, make_dataclass
from typing import TYPE_CHECKING, Any

from msgspec import structs

from workbench.base.errors import WorkbenchError
from workbench.families.catalogue import ALGORITHMS, LARGEST_VOCAB_SIZE, OPTIONS, PRESETS
from workbench.families.options import OptionError, blaming
from workbench.text import patterns
from workbench.text.normalizer import Normalizer
from workbench.text.passages import LONGEST_PASSAGE, HeldOut
from workbench.text.pipeline import Pipeline
from workbench.text.splits import NAMED_PATTERNS, SPLITS, UNICODE_VERSION, pattern_for
from workbench.tokenizer import chat
from workbench.tokenizer.roles import USUAL_NAMES, Roles
from workbench.tokenizer.vocabulary import reserved_names

_COMMON = {name: it.default for name, it in OPTIONS.items() if not it.of and name != "preset"}
_SPLIT_OPTIONS = ("split", "digits", "pattern")


if TYPE_CHECKING:

    class _Values:
        def __getattr__(self, option: str) -> Any: ...

else:
    _FIELDS = [(it, Any, None) for it in OPTIONS if it not in ("preset", "split", "digits")]
    _Values = make_dataclass("_Values", _FIELDS, frozen=True, kw_only=True)


@dataclass(frozen=True, kw_only=True)
class Settings(_Values):
    """Settings are the checked options of a run, with a field for each row of options.toml.

    An option that the algorithm lacks is `None`. A preset, a split and a digit grouping are
    shorthands for other options, so they have no field. Those below are repeated for their types.
    """

    algorithm: str
    vocab_size: int
    pattern: str
    held_out: float
    word_counts: bool
    special_tokens: tuple[str, ...]
    ban: tuple[str, ...]
    longest_passage: int | None = None

    @classmethod
    def from_options(cls, preset: str | None = None, **options: Any) -> "Settings":
        """Check the options. One that is missing or `None` comes from the preset or its default.

        >>> settings = Settings.from_options("bert", vocab_size=500, held_out="5%")
        >>> settings.algorithm, settings.lowercase, settings.held_out
        ('wordpiece', True, 0.05)
        """
        given = {name: value for name, value in options.items() if value is not None}
        given.pop("unicode_version", None)
        if given.get("seed_vocabulary"):
            given.setdefault("seed_pieces", "vocabulary")
        preset_options = PRESETS[checked_option("preset", preset or "general")].options
        wanted = preset_options | given
        if "special_tokens" in given:
            own = checked_option("special_tokens", given["special_tokens"])
            wanted["special_tokens"] = _joined(preset_options.get("special_tokens", ()), own)
            if not own:
                wanted |= {name: given.get(name, False) for name in ("add_start", "add_end")}
                wanted["chat_template"] = given.get("chat_template")
        name = checked_option("algorithm", wanted.get("algorithm", OPTIONS["algorithm"].default))
        defaults = _COMMON | ALGORITHMS[name].options
        for option in given.keys() - defaults.keys():
            message = f"The {name} algorithm has no option {option.replace('_', '-')}."
            if option == "global_merges":
                message = f"Only BPE can be parity-aware, and {name} is not BPE."
            raise OptionError(option, message)
        checked = {
            option: checked_option(option, wanted.get(option, default))
            for option, default in defaults.items()
            if option not in _SPLIT_OPTIONS
        }
        checked["vocab_size"] += -checked["vocab_size"] % (checked["multiple_of"] or 1)
        settings = cls(pattern=_pattern(given, wanted, ALGORITHMS[name].split), **checked)
        settings._check_together()
        return settings

    def for_algorithm(self, algorithm: str, vocab_size: int, **options: object) -> "Settings":
        """Return these settings for another algorithm, which has its own split and defaults."""
        shared = self.as_json()
        if algorithm != self.algorithm:
            shared = {name: shared.get(name) for name in _COMMON if name != "pattern"}
        shared.update(options, algorithm=algorithm, vocab_size=vocab_size)
        return self.from_options(**shared)

    def parity_aware(self) -> "Settings":
        """Return these settings for a parity-aware run."""
        return self.from_options(None, **({"global_merges": 0} | self.as_json()))

    def as_options(self) -> dict[str, Any]:
        """Return the options as a person would give them, with a named pattern by its name.

        They are the algorithm, the size, and whatever differs from the algorithm's defaults.
        """
        usual = self.from_options(algorithm=self.algorithm)
        options = {"algorithm": self.algorithm, "vocab_size": self.vocab_size}
        options |= {name: v for name, v in vars(self).items() if v != getattr(usual, name)}
        if options.get("pattern") in NAMED_PATTERNS:
            split, digits = NAMED_PATTERNS[str(options.pop("pattern"))]
            options["split"] = split
            options |= {} if digits == SPLITS[split].digits else {"digits": digits}
        return options

    @property
    def unknown(self) -> str | None:
        """The token for text that the vocabulary cannot spell, if the algorithm needs one."""
        usual = ALGORITHMS[self.algorithm].unknown_token
        return usual and (self.unknown_token or usual)

    @property
    def roles(self) -> dict[str, str | None]:
        """The token that is named for each role. None leaves it to the tokens' names."""
        return {role: getattr(self, f"{role}_token") for role in USUAL_NAMES}

    @property
    def added_tokens(self) -> tuple[str, ...]:
        """All special tokens in the order of their ids, with the unknown token among them."""
        for_chat = chat.CHATML_TOKENS * (self.chat_template == "chatml")
        tokens = [*self.special_tokens, *filter(None, self.roles.values()), *for_chat]
        if self.unknown and self.unknown not in self.special_tokens:
            tokens.insert(0, self.unknown)
        return (*dict.fromkeys(tokens), *reserved_names(self.reserved, {*tokens}))

    @property
    def pipeline(self) -> Pipeline:
        """The steps from text to pre-tokens."""
        normalizer = Normalizer.of(self.normalize, self.lowercase, self.strip_accents)
        specials = tuple(token for token in self.added_tokens if token != self.unknown)
        return Pipeline.of(self.pattern, normalizer, specials, ALGORITHMS[self.algorithm].spaces)

    @property
    def named_roles(self) -> Roles:
        """The roles that are given, and otherwise those that the tokens' names suggest."""
        named = {role: token for role, token in self.roles.items() if token is not None}
        return structs.replace(Roles.of_names(self.added_tokens), **named)

    @property
    def chat_preview(self) -> str:
        """What the chat template makes of a short conversation."""
        return chat.preview(self.chat_template, self.named_roles.start, self.named_roles.end)

    def allows(self, token: bytes) -> bool:
        """Return whether no banned pattern is found in a token's text."""
        text = token.decode(errors="replace")
        return not any(patterns.is_found(pattern, text) for pattern in self.ban)

    @property
    def held_out_rule(self) -> HeldOut:
        """The rule that chooses the held-out passages."""
        return HeldOut(self.held_out, self.longest_passage or LONGEST_PASSAGE)

    @property
    def advice(self) -> str | None:
        """A warning about a poor choice of options, if there is one."""
        poor = ((row, getattr(self, name)) for name, row in OPTIONS.items() if row.advice)
        return next((row.advice[value] for row, value in poor if value in row.advice), None)

    def as_json(self) -> dict[str, Any]:
        """Return every value as JSON, which is also valid as the options of `from_options`."""
        values = ((name, it) for name, it in vars(self).items() if it is not None)
        present = {name: list(it) if isinstance(it, tuple) else it for name, it in values}
        return present | {"unicode_version": UNICODE_VERSION}

    def require_room_for(self, symbols: int, what: str) -> None:
        """Refuse a size that has no room for so many symbols beside the special tokens."""
        reserved = len(self.added_tokens)
        if self.vocab_size < symbols + reserved:
            needs = [f"{symbols:,} for {what}"] * bool(symbols)
            needs += [f"{reserved:,} for special and unknown tokens"] * bool(reserved)
            raise OptionError(
                "vocab_size",
                f"The vocabulary size {self.vocab_size:,} is below the minimum of "
                f"{symbols + reserved:,}, which is {' and '.join(needs)}.",
            )

    def _check_together(self) -> None:
        has_bytes = self.byte_fallback or self.unknown is None
        with blaming("pattern"):
            Pipeline.of(self.pattern)
        with blaming("special_tokens"):
            Pipeline.of(self.pattern, special_tokens=self.special_tokens)
        for role, token in self.roles.items():
            with blaming(f"{role}_token"):
                Pipeline.of(self.pattern, special_tokens=(token,) if token else ())
        with blaming("ban"):
            for pattern in self.ban:
                if patterns.is_found(pattern, ""):
                    raise WorkbenchError(f"The pattern {pattern} would ban every token.")
        if self.unknown and self.unknown_token == "":
            raise OptionError(
                "unknown_token", f"The {self.algorithm} algorithm needs an unknown token."
            )
        for role, usual in {"start": "<s> or [CLS]", "end": "</s> or [SEP]"}.items():
            if getattr(self, f"add_{role}") and not getattr(self.named_roles, role):
                message = f"To add the {role} token, give a special token such as {usual}."
                raise OptionError(f"add_{role}", message)
        self.require_room_for(256 if has_bytes else 0, "the bytes")
        if (size := self.vocab_size) > LARGEST_VOCAB_SIZE:
            message = (
                f"The vocabulary size {size:,} is above the maximum of {LARGEST_VOCAB_SIZE:,}."
            )
            raise OptionError("vocab_size", message)
        if self.word_counts and self.held_out:
            message = "Word counts have no passages to hold out. Hold out nothing."
            raise OptionError("held_out", message)
        if self.superword_from and (self.word_counts or self.global_merges is not None):
            message = "Tokens can span words only in running text, and not in a parity-aware run."
            raise OptionError("superword_from", message)
        if (self.seed_pieces == "vocabulary") != bool(self.seed_vocabulary):
            raise OptionError(
                "seed_pieces",
                "To seed from a vocabulary, name its tokenizer, and no other kind of seed pieces.",
            )
        unused = "prune_share" if self.pruning == "cutoff" else "cutoff"
        if getattr(self, unused) != ALGORITHMS[self.algorithm].options.get(unused):
            message = f"Pruning by {self.pruning} takes no {unused.replace('_', '-')}."
            raise OptionError(unused, message)


def checked_option(option: str, value: Any) -> Any:
    """Return the value of the named option in its plain form, or raise `OptionError`."""
    if option == "chat_template" and isinstance(value, str | os.PathLike):
        with blaming(option):
            return chat.checked_template(value)
    return OPTIONS[option].check(value)


def _joined(of_preset: tuple[str, ...], given: tuple[str, ...]) -> tuple[str, ...]:
    """Put a preset's special tokens first, unless none is wanted or all are given in order."""
    if not given or set(of_preset) <= set(given):
        return given
    return (*of_preset, *(token for token in given if token not in of_preset))


def _pattern(given: dict[str, Any], wanted: dict[str, Any], usual_split: str) -> str:
    if "pattern" not in given:
        split = checked_option("split", wanted.get("split", usual_split))
        # Other options may have replaced the preset's split with one that has no such grouping.
        inherited = wanted.get("digits") in SPLITS[split].groupings
        with blaming("digits"):
            return pattern_for(split, (wanted if inherited else given).get("digits"))
    if "split" in given or "digits" in given:
        raise OptionError(
            "pattern",
            "A pattern of your own replaces the pre-tokenizer and its digit grouping. "
            "Give the pattern or those, not both.",
        )
    return str(getattr(given["pattern"], "pattern", given["pattern"]))
