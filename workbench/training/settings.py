"""Everything that decides a vocabulary, apart from the corpus."""

from dataclasses import asdict, dataclass
from numbers import Integral, Real
from typing import Any

from workbench.errors import WorkbenchError, require_choice
from workbench.text.normalizer import Normalizer
from workbench.text.pipeline import Pipeline
from workbench.text.splits import UNICODE_VERSION, pattern_for
from workbench.training import choices


@dataclass(frozen=True)
class Settings:
    """Expanded and checked: it holds the pattern itself, never a split's or a preset's name."""

    algorithm: str
    vocab_size: int
    pattern: str
    normalize: str | None
    lowercase: bool
    strip_accents: bool
    special_tokens: tuple[str, ...]
    special_position: str
    min_frequency: int
    max_token_length: int | None
    ties: str
    held_out: float

    @classmethod
    def from_options(cls, preset: str | None = None, **options: Any) -> "Settings":
        """An option that is missing or `None` comes from the preset, or else is the default."""
        given = {name: value for name, value in options.items() if value is not None}
        if "pattern" in given and ("split" in given or "digits" in given):
            raise WorkbenchError(
                "A pattern of your own replaces the split and its digit grouping. "
                "Give the pattern or those, not both."
            )
        chosen = choices.PRESETS[require_choice("preset", preset or "general", choices.PRESETS)]
        take = (chosen.options | given).get

        name = require_choice("algorithm", take("algorithm", "byte-bpe"), choices.ALGORITHMS)
        algorithm = choices.ALGORITHMS[name]
        specials, form, longest = take("special_tokens", ()), take("normalize"), None
        if "max_token_length" in given:
            longest = _whole_number("maximum token length", given["max_token_length"], least=1)
        settings = cls(
            algorithm=name,
            vocab_size=_whole_number("size", take("vocab_size", choices.DEFAULT_VOCAB_SIZE)),
            pattern=take("pattern", pattern_for(take("split", algorithm.split), take("digits"))),
            normalize=require_choice("normal form", form, choices.NORMAL_FORMS) if form else None,
            lowercase=bool(take("lowercase")),
            strip_accents=bool(take("strip_accents")),
            special_tokens=(specials,) if isinstance(specials, str) else tuple(specials),
            special_position=require_choice(
                "special position", take("special_position", "first"), choices.SPECIAL_POSITIONS
            ),
            min_frequency=_whole_number("minimum frequency", take("min_frequency", 1), least=0),
            max_token_length=longest,
            ties=require_choice("tie rule", take("ties", algorithm.ties), choices.TIE_RULES),
            held_out=_share(take("held_out", 0)),
        )
        settings._check_size(algorithm.fixed_tokens, len(settings.pipeline.special_tokens))
        return settings

    @property
    def pipeline(self) -> Pipeline:
        normalizer = Normalizer(self.normalize, self.lowercase, self.strip_accents)
        return Pipeline(self.pattern, normalizer, self.special_tokens)

    def as_json(self) -> dict[str, Any]:
        """Also valid as the options of `from_options`."""
        return asdict(self) | {
            "special_tokens": list(self.special_tokens),
            "unicode_version": UNICODE_VERSION,
        }

    def _check_size(self, fixed: int, specials: int) -> None:
        if self.vocab_size < fixed + specials:
            and_specials = " and each special token" if specials else ""
            raise WorkbenchError(
                f"The vocabulary size {self.vocab_size:,} is below the minimum of "
                f"{fixed + specials:,}: each of the {fixed} bytes{and_specials} needs an id."
            )
        if self.vocab_size > choices.LARGEST_VOCAB_SIZE:
            raise WorkbenchError(
                f"The vocabulary size {self.vocab_size:,} is above the maximum of "
                f"{choices.LARGEST_VOCAB_SIZE:,}."
            )


def _whole_number(what: str, value: Any, *, least: int | None = None) -> int:
    if not isinstance(value, Integral):
        raise WorkbenchError(f"The {what} must be a whole number, not {value!r}.")
    if least is not None and int(value) < least:
        raise WorkbenchError(f"The {what} must be at least {least}, not {value}.")
    # Kernels take 64-bit numbers, and nothing that is counted comes near this.
    return min(int(value), 1 << 62)


def _share(value: Any) -> float:
    if not (isinstance(value, Real) and 0 <= float(value) < 1):
        raise WorkbenchError(
            f"The held-out share must be at least 0 and below 1 (0.05 is 5%), not {value!r}."
        )
    return float(value)
