"""This module reads the usual kind of regular expression as a graph of steps.

It knows classes, groups, alternatives, repeats, and lookahead of one character. What a class or an
escape stands for is left to `regex`, so the two cannot disagree about that.
"""

from typing import Literal, NamedTuple

import regex

MOST_NODES = 2000
MATCH = 0
"""The node at which a match is complete."""

_TOKEN = regex.compile(
    r"""(?<atom>
          \[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\[\]\\])*\]
        | \\(?:[pPN]\{[^}]*\}|[pP][A-Z]|x\w{2}|u\w{4}|U\w{8}|[dDsSwWafnrtv\W_])
        | [^\\\[(){|*+?^$]
        )
      | (?<open>\((?:\?(?:(?<flags>[is]*):|(?<look>[=!])|P?<\w+>)|(?![?*])))
      | (?<repeat>[*+?]|\{(?:\d+|\d+,\d*|,\d+)\})(?<mode>[?+]?)
      | \\Z | .""",
    regex.VERBOSE | regex.DOTALL | regex.ASCII,
)
_FLAGS = regex.compile(r"\(\?([is]+)\)")
_REPEATS = {"*": "0,", "+": "1,", "?": "0,1"}
_ANYTHING = "(?s:.)"


class UnusualPatternError(Exception):
    """The pattern needs more than this module knows, so `regex` must match it."""


class Node(NamedTuple):
    """A node takes a character, goes on only if the next one is or is not in a set, or branches."""

    kind: Literal["take", "if", "unless", "branch"]
    characters: str
    """A pattern for one character."""
    following: list[int]
    """The nodes that come next, with the preferred one first."""


class _Part(NamedTuple):
    """A part of a pattern is a node's kind with its characters, or else it holds other parts."""

    kind: str
    characters: str = ""
    parts: tuple["_Part", ...] = ()
    times: tuple[int, int | None] = (1, 1)

    @property
    def may_be_empty(self) -> bool:
        inner = [it.may_be_empty for it in self.parts]
        if self.kind == "alternatives":
            return any(inner)
        return self.kind != "take" and (self.times[0] == 0 or all(inner))


class Graph:
    """The nodes of a pattern that never matches empty text. The pattern must be a valid one."""

    def __init__(self, pattern: str) -> None:
        flags = _FLAGS.match(pattern)
        self._tokens = [*_TOKEN.finditer(pattern, flags.end() if flags else 0)][::-1]
        self.nodes = [Node("branch", "", [])]
        whole = self._alternatives(flags[1] if flags else "")
        if self._tokens or whole.may_be_empty:
            raise UnusualPatternError
        self.start = self._add(whole, MATCH)

    def _alternatives(self, flags: str) -> _Part:
        sequences: list[list[_Part]] = [[]]
        while self._tokens and self._tokens[-1][0] != ")":
            token, parts = self._tokens.pop(), sequences[-1]
            if token[0] == "|":
                sequences.append([])
            elif token["atom"]:
                parts.append(_Part("take", f"(?{flags}:{token[0]})"))
            elif token["open"]:
                inner = self._alternatives("".join(sorted({*flags, *(token["flags"] or "")})))
                self._tokens.pop()
                kind = "if" if token["look"] == "=" else "unless"
                parts.append(_Part(kind, _one_character(inner)) if token["look"] else inner)
            elif token["repeat"] and parts:
                parts[-1] = _repeated(parts[-1], token["repeat"], token["mode"])
            elif token[0] == r"\Z" or (token[0] == "$" and parts and _takes_line_ends(parts[-1])):
                parts.append(_Part("unless", _ANYTHING))
            else:
                raise UnusualPatternError
        return _Part(
            "alternatives", parts=tuple(_Part("sequence", parts=(*it,)) for it in sequences)
        )

    def _add(self, part: _Part, after: int) -> int:
        """Add the nodes of a part, which lead to the node `after`, and return the first."""
        match part.kind:
            case "take" | "if" | "unless" as kind:
                return self._node(Node(kind, part.characters, [after]))
            case "alternatives":
                return self._node(Node("branch", "", [self._add(it, after) for it in part.parts]))
            case "sequence":
                for inner in reversed(part.parts):
                    after = self._add(inner, after)
                return after
        (body,), (least, most), first = part.parts, part.times, after
        # A possessive repeat stops early only where its character does not come next.
        early = self._node(Node("unless", part.characters, [after])) if part.characters else after
        for _ in range(1 if most is None else most - least):
            choice = self._node(Node("branch", "", []))
            ways = [self._add(body, choice if most is None else first), early]
            self.nodes[choice].following.extend(reversed(ways) if part.kind == "lazy" else ways)
            first = choice
        for _ in range(least):
            first = self._add(body, first)
        return first

    def _node(self, node: Node) -> int:
        if len(self.nodes) == MOST_NODES:
            raise UnusualPatternError
        self.nodes.append(node)
        return len(self.nodes) - 1


def _repeated(body: _Part, repeat: str, mode: str) -> _Part:
    if body.may_be_empty or body.kind in ("greedy", "lazy"):
        raise UnusualPatternError
    least, comma, most = _REPEATS.get(repeat, repeat.strip("{}")).partition(",")
    times = int(least or 0), (int(most) if most else None) if comma else int(least)
    possessed = _one_character(body) if mode == "+" else ""
    return _Part("lazy" if mode == "?" else "greedy", possessed, (body,), times)


def _one_character(part: _Part) -> str:
    """Return a pattern for a part that always matches just one character."""
    if part.kind == "take":
        return part.characters
    if part.kind == "alternatives" or (part.kind == "sequence" and len(part.parts) == 1):
        return f"(?:{'|'.join(map(_one_character, part.parts))})"
    raise UnusualPatternError


def _takes_line_ends(part: _Part) -> bool:
    """Return whether no line end can follow a part. `$` then matches only at the very end."""
    return part.times[1] is None and bool(part.characters and regex.match(part.characters, "\n"))
