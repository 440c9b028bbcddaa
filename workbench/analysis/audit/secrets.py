"""Finding keys, addresses and telephone numbers that a vocabulary has learned.

One token may look like a part of a secret. Most splits cut a secret into several tokens, though,
and only a text that has it shows that they belong together. Both tests are heuristics.
"""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, combinations
from string import punctuation
from typing import NamedTuple

from workbench.base.jobs import Job, Progress
from workbench.base.wording import listed
from workbench.text.blocks import Block, join_documents
from workbench.text.sample import Sample
from workbench.tokenizer.reach import texts_of
from workbench.tokenizer.tokenizer import Tokenizer

_WORD = r"(?:(?:[A-Z]{1,12}|[A-Z]?[a-z]{1,12})\d{0,4}|\d{1,4})"
_NAME = rf"[_/]{{0,2}}{_WORD}(?:[_/]{_WORD}){{2,40}}[_/]{{0,2}}(?![\w+/-])"
"""A constant or a path that is made of words, such as MAX_UTF8_LINE_LENGTH, is no key."""
_SHAPES = {
    "address": r"(?<![\w.+-])[\w.+-]{1,64}@(?:[a-zA-Z\d-]{1,63}\.){1,5}[a-zA-Z]{2,24}",
    "key": r"(?<![\w+/-])(?=[a-zA-Z_+/-]{0,200}\d)(?=[\d_+/-]{0,200}[a-zA-Z])"
    rf"(?!{_NAME})[\w+/-]{{16,200}}",
    "telephone number": r"(?<![\w.-])\+?\(?\d(?:[ ().-]{0,2}\d){8,14}(?!\d)",
}
_IN_A_TEXT = re.compile("|".join(f"({it})" for it in _SHAPES.values()).encode())
_WHOLE = {kind: re.compile(shape, re.ASCII) for kind, shape in _SHAPES.items()}
_KEY_START = re.compile(
    r"(?:A[KS]IA|AIza|gh[pousr]_|sk[-_]|xox[abp]-|hf_|eyJ)(?=\w*[A-Z\d]\w*[A-Z\d])\w{8,}"
)
_HUMPS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_LETTERS, _EDGES = re.compile(r"[^\W\d_]+"), re.compile(r"^[\W_]+|[\W_]+$")
_YEAR = re.compile(r"(?:19|20)\d\d")
_FEW_DOMAINS = 20
"""A vocabulary with more words after an @ has learned them from code, such as @property."""
_SHORTEST_PART = 4
_RECURRING = 3
_MOST_CANDIDATES = 100_000
_CANDIDATES_PER_STEP = 2000


class Secret(NamedTuple):
    """What a vocabulary spells, and the tokens that serve for nothing else."""

    kind: str
    text: str
    ids: Sequence[int]

    def __str__(self) -> str:
        return f"the {self.kind} “{self.text}”"


def warning_about(secrets: Sequence[Secret]) -> str:
    """Return a sentence that names some secrets, or nothing if there are none."""
    named = listed([*map(str, secrets)], most=5)
    return f"Its tokens spell what looks like {named}." if secrets else ""


def find_secrets(tokenizer: Tokenizer, corpus: Iterable[Block] = ()) -> Job[list[Secret]]:
    """Return the secrets of a corpus that take few tokens, and tokens that look like secrets."""
    seen, sample = Counter[tuple[str, str]](), Sample()
    for block in sample.watch(corpus):
        found = _IN_A_TEXT.finditer(block.data)
        seen.update(([*_SHAPES][(it.lastindex or 1) - 1], it[0].decode()) for it in found)
        if len(seen) > 2 * _MOST_CANDIDATES:
            seen = Counter(dict(seen.most_common(_MOST_CANDIDATES)))
        yield Progress("Looking for secrets", block.fraction)
    texts = texts_of(tokenizer.vocabulary)
    tokens = _Tokens(texts, _IN_A_TEXT.sub(b" ", sample.data).decode(errors="ignore"))
    secrets, candidates = [], [it for it, _ in seen.most_common(_MOST_CANDIDATES)]
    for start in range(0, len(candidates), _CANDIDATES_PER_STEP):
        some = candidates[start : start + _CANDIDATES_PER_STEP]
        encoded = tokenizer.engine.encode_documents(
            join_documents(it for _, text in some for it in (text, f" {text}"))
        )
        for at, (kind, text) in enumerate(some):
            runs = [
                encoded.rows(row, row + 1).compact().values.tolist() for row in (2 * at, 2 * at + 1)
            ]
            is_telling = seen[kind, text] >= _RECURRING and kind != "key"
            if any(tokens.spell_out(text, run, is_telling) for run in runs):
                secrets.append(Secret(kind, text, tokens.only_in(text)))
        yield Progress("Looking for secrets", start / len(candidates))
    covered = {at for it in secrets for at in it.ids}
    for at, text in sorted(texts.items(), key=lambda it: -len(it[1])):
        if len(text) < 8 or at in covered or not (looks := tokens.look_of(text)):
            continue
        row = next((row for row, it in enumerate(secrets) if text.strip() in it.text), len(secrets))
        whole = secrets[row] if secrets[row:] else Secret(looks, text.strip(), ())
        ids = sorted({at, *whole.ids, *tokens.only_in(text.strip())})
        secrets[row : row + 1] = [whole._replace(ids=ids)]
        covered.update(ids)
    return secrets


class _Tokens:
    """The texts of a vocabulary's tokens, with some ordinary text beside them."""

    def __init__(self, texts: Mapping[int, str], ordinary: str) -> None:
        self._texts, self._ordinary = texts, ordinary.casefold()
        self._as_typed = ordinary
        self._listed, folded = [*texts.values()], [it.casefold() for it in texts.values()]
        self._joined, self._ends = "\0".join(folded), [*accumulate(len(it) + 1 for it in folded)]
        self._knows_code = sum(it[:1] == "@" and it[1:].isalpha() for it in folded) > _FEW_DOMAINS
        self._ids: dict[str, list[int]] = {}
        for at, text in texts.items():
            self._ids.setdefault(text.strip(), []).append(at)

    def spell_out(self, secret: str, run: Sequence[int], recurs: bool) -> bool:
        """Return whether few tokens spell a secret, and one of them is known from nowhere else."""
        parts, words = (
            [self._texts.get(at, "").strip() for at in run],
            len(_LETTERS.findall(secret)),
        )
        if sum(bool(_LETTERS.search(it)) for it in parts) > words + max(words // 4, 1):
            return False
        # A common word after a dot or an @, and a short number, count only if the secret recurs.
        telling = parts if recurs else [_EDGES.sub("", it) for it in parts if _LETTERS.search(it)]
        peculiar = [it for it in {*telling} if self._is_peculiar(it, secret)]
        return sum(map(len, peculiar)) >= _SHORTEST_PART + (len(peculiar) > 1)

    def only_in(self, secret: str) -> list[int]:
        """Return the tokens that are parts of a secret, and of nothing else."""
        spans = [*combinations(range(len(secret) + 1), 2)]
        spellings = {it[start:end] for it in (secret, secret.lower()) for start, end in spans}
        parts = spellings & self._ids.keys()
        return sorted(at for it in parts if self._is_peculiar(it, secret) for at in self._ids[it])

    def look_of(self, token: str) -> str | None:
        """Return the kind of secret that one token looks like, or like a part of."""
        text, core = token.strip(), _EDGES.sub("", token)
        if _WHOLE["address"].fullmatch(text):
            return "address"
        is_domain = re.fullmatch(r"@[a-z\d-]{7,}", text) and not self._knows_code
        if is_domain and self._is_peculiar(core, text):
            return "part of an address"
        # Digits alone are more often an ISBN or another public number.
        if _WHOLE["telephone number"].fullmatch(text) and not text.isdigit():
            return "telephone number"
        return "key" if _KEY_START.match(core) or _is_random(core) else None

    def _is_peculiar(self, part: str, secret: str) -> bool:
        """Return whether no other word has this part, in the vocabulary or the ordinary text."""
        folded, spellings = part.casefold(), f" {secret}\0 {secret.lower()}"
        others = (it for it in self._containing(folded) if it.strip(punctuation) not in spellings)
        if len(part) >= _SHORTEST_PART:
            return not (folded in self._ordinary or _YEAR.fullmatch(part) or any(others))
        # Digits cut a key into short parts, which only their capitals tell from those of words.
        is_odd = part[1:] != part[1:].lower()
        return is_odd and part not in self._as_typed and not any(part in it for it in others)

    def _containing(self, part: str) -> Iterator[str]:
        at = -1
        while (at := self._joined.find(part, at + 1)) >= 0:
            yield self._listed[bisect(self._ends, at)]


def _is_random(text: str) -> bool:
    """Return whether letters and digits alternate, or lack vowels, as no word or name does."""
    if not re.fullmatch(r"(?!\d+$)[a-zA-Z\d]{10,}", text) or len({*text.lower()}) < 8:
        return False
    vowels = sum(it in "aeiouy" for it in text.lower()) / len(text)
    humps = len(_HUMPS.findall(text))
    return vowels < 0.1 or (vowels < 0.3 and len(text) / humps < 2.7)
