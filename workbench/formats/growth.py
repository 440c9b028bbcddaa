"""How many times longer a tokenizer's own rules can make a text, found without running them.

The steps are followed backwards. A character's weight is the most characters that it can become
in the steps that are left. A rule raises only the weights of characters that it can match, so
independent rules do not multiply, but rules that feed each other do.
"""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

import regex

from workbench.base.errors import WorkbenchError
from workbench.formats.source import Json
from workbench.text.character_map import CompiledMap, compiled_map
from workbench.tokenizer.alphabets import BYTE_PIECES, piece_of_bytes

MOST_GROWTH = 256

_OTHER = ""
"""This stands for every character that no step writes or names."""
_CLASS = r"\[\^?(?:\\.|[^]\\[&]|&(?!&))+\]"
_PATTERN_PART = regex.compile(
    rf"(?<assertion>[$^]|\\[AbBzZ]|\(\?<?[=!](?<inner>(?:\\.|{_CLASS}|[^()\\[]|\((?&inner)\))*+)\))"
    rf"|(?<character>\\[pP]\{{\w+\}}|\\u\w{{4}}|\\U\w{{8}}|\\x[0-7]\w|\\[dDsSwWfnrt\W]|{_CLASS}"
    r"|[^\\[(){|*+?])|\(\?i?:|^\(\?i\)|\((?!\?)|[)|*+?]|\{\d+,?\d*\}",
    regex.DOTALL,
)
"""The syntax that `regex` reads as Oniguruma does."""
_WIDE_ESCAPE = regex.compile(r"\\\\(*SKIP)(*FAIL)|\\x\{([0-9a-fA-F]{1,6})\}")


def require_limited(stage: str, growth: float) -> None:
    """Refuse a stage that could make a text more than `MOST_GROWTH` times as long."""
    if growth > MOST_GROWTH:
        raise WorkbenchError(
            f"Its {stage} could make a text over {MOST_GROWTH} times as long, which would exhaust "
            "the memory. Shorten its replacements, or remove those that feed each other."
        )


def of_encoding(steps: Sequence[Json]) -> float:
    """Return the most growth by the normalizers and pre-tokenizers of a tokenizer.json."""
    return _growth(steps, _Weights.before_encoding_step)


def of_decoding(steps: Sequence[Json]) -> float:
    """Return the most growth by the decoders of a tokenizer.json."""
    return _growth(steps, _Weights.before_decoding_step)


def _growth(steps: Sequence[Json], go_back: Callable[["_Weights", Json], None]) -> float:
    weights = _Weights(steps)
    for step in reversed(steps):
        go_back(weights, step)
        if weights.largest > MOST_GROWTH:
            break
    return weights.largest


class _Weights:
    def __init__(self, steps: Sequence[Json]) -> None:
        self._written = Counter("".join(text for step in steps for text in _texts_of(step)))
        named = "".join(text for step in steps for text in step.get("pattern", {}).values())
        known = " ".join([*self._written, *named, *BYTE_PIECES])
        known += known.lower()
        known += unicodedata.normalize("NFKD", known) + unicodedata.normalize("NFD", known)
        self._weights = dict.fromkeys([_OTHER, *known], 1.0)
        self._prefix = 0.0

    @property
    def largest(self) -> float:
        """The most characters that any one character can become."""
        return max(self._weights.values()) + self._prefix

    def before_encoding_step(self, step: Json) -> None:
        """Go back over one normalizer or pre-tokenizer."""
        match step["type"]:
            case "Replace":
                self._replace(step["pattern"], step["content"])
            case "Prepend":
                self._prefix += self._of(step["prepend"])
            case "Precompiled":
                self._look_up(_table_of(step))
            case "Metaspace":
                self._replace_text(" ", step["replacement"])
                self._insert(step["replacement"] * (step["prepend_scheme"] != "never"))
            case "ByteLevel":
                widest = 4 * max(map(self._of, BYTE_PIECES[0x80:]))
                self._map(lambda character: piece_of_bytes(character.encode()))
                self._raise_to(widest, [_OTHER])
                self._insert(" " * step.get("add_prefix_space", False))
            case "NFC" | "NFD" | "NFKC" | "NFKD":
                self._normalize(step["type"])
            case "Lowercase":
                self._map(str.lower)
            case "Nmt":
                self._raise_to(self._of(" "), self._weights)
            case "BertNormalizer":
                self._map(str.lower)
                self._normalize("NFD")
                self._raise_to(self._of(" "), self._weights)
                self._insert("  " * step["handle_chinese_chars"])

    def before_decoding_step(self, step: Json) -> None:
        """Go back over one decoder."""
        match step["type"]:
            case "Replace":
                self._replace(step["pattern"], step["content"])
            case "WordPiece":
                self._insert(" ")
            case "BPEDecoder":
                self._replace_text(step["suffix"], " ")
            case "CTC":
                self._replace_text(step["word_delimiter_token"], " ")
            case "Metaspace":
                self._replace_text(step["replacement"], " ")
            case "ByteLevel" | "ByteFallback":
                # These never lengthen a text, but may turn it into any character.
                self._raise_to(self.largest, self._weights)

    def _of(self, text: str) -> float:
        return sum(self._weights.get(it, self._weights[_OTHER]) for it in text)

    def _raise_to(self, weight: float, characters: Iterable[str]) -> None:
        self._weights |= {it: max(self._weights[it], weight) for it in characters}

    def _map(self, change: Callable[[str], str]) -> None:
        weights = self._weights
        changed = {it: self._of(new) for it in weights if (new := change(it)) != it}
        weights |= {it: weight for it, weight in changed.items() if weight > weights[it]}

    def _look_up(self, table: CompiledMap) -> None:
        def heaviest(character: str) -> str:
            texts = table.replacements_from(character) if character else table.replacements
            return max(texts, key=self._of, default="")

        self._map(heaviest)

    def _insert(self, text: str) -> None:
        """Go back over a step that may put `text` before and after every character."""
        added = self._of(text)
        self._prefix += added
        self._weights = {it: weight + added for it, weight in self._weights.items()}

    def _normalize(self, form: str) -> None:
        if form.endswith("C"):
            for character in self._weights.keys() - {_OTHER}:
                self._replace_text(unicodedata.normalize("NFD", character), character)
        self._map(lambda it: unicodedata.normalize("NFKD" if "K" in form else "NFD", it))

    def _replace(self, pattern: Json, content: str) -> None:
        if "String" in pattern:
            self._replace_text(pattern["String"], content)
            return
        try:
            places = [self._starting(part) for part in _places_in(pattern["Regex"])]
        except (regex.error, RecursionError):
            places = []
        self._replace_run(places, content)

    def _starting(self, pattern: str) -> list[str]:
        """Return the characters with which a match may start. `_OTHER` is always among them."""
        compiled = regex.compile(pattern)
        return [it for it in self._weights if compiled.match(it, partial=True)]

    def _replace_text(self, old: str, new: str) -> None:
        self._replace_run([[it if it in self._weights else _OTHER] for it in old], new)

    def _replace_run(self, places: Sequence[Sequence[str]], new: str) -> None:
        """Go back over a replacement. Each place lists the characters that may match there."""
        if not places:
            self._insert(new)
            return
        least = [min(self._weights[it] for it in place) for place in places]
        # Any one place may bear the gain. The one that is least often written compounds least.
        uses = [sum(self._written[it] for it in place) for place in places]
        bearer = uses.index(min(uses))
        self._raise_to(self._of(new) - sum(least) + least[bearer], places[bearer])


def _table_of(step: Json) -> CompiledMap:
    return compiled_map(step["precompiled_charsmap"])


def _texts_of(step: Json) -> Iterable[str]:
    """Return the texts that a step can write."""
    if step["type"] == "Precompiled":
        return _table_of(step).replacements
    return [step[key] for key in ("content", "prepend", "replacement") if key in step]


def _places_in(pattern: str) -> list[str]:
    """Return patterns for the first characters of any match, or none if that is not certain.

    Assertions such as \\b are left out, which can only add matches.
    """
    pattern = _WIDE_ESCAPE.sub(lambda code: rf"\U{code[1]:0>8}", pattern)
    parts = list(_PATTERN_PART.finditer(pattern))
    if "".join(part[0] for part in parts) != pattern:
        return []
    flags = "(?i)" * pattern.startswith("(?i)")
    parts = parts[bool(flags) :]
    if all(part["character"] or part["assertion"] for part in parts):
        return [flags + part[0] for part in parts if part["character"]]
    widened = flags + "".join("(?:)" if part["assertion"] else part[0] for part in parts)
    return [] if regex.fullmatch(widened, "") else [widened]
