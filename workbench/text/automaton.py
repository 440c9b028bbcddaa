"""This module compiles a pattern to a table that the scanner can run, one step per character.

Characters that the pattern cannot tell apart form a class. A state is the list of nodes that a
backtracking matcher would still try, in its order, so the matches are those of `regex`.
"""

from functools import lru_cache

import numpy as np
import regex

from workbench.text import unicode
from workbench.text.pattern_graph import MATCH, Graph, UnusualPatternError
from workbench.text.scanner import ACCEPTS, CUTS, FLAG_BITS, STOPS, Automaton, Classes

_MOST_CLASSES = 255
_MOST_SETS = 100
_MOST_VISITS = 300_000
"""A pattern whose table takes more steps than this to build is left to `regex`."""

State = tuple[int, ...]


@lru_cache(maxsize=16)
def automaton_for(pattern: str) -> Automaton | None:
    r"""Return the automaton of a valid pattern, or None if only `regex` can match it.

    >>> automaton_for(r"\w+|\s+(?!\S)") is None, automaton_for(r"(.)\1") is None
    (False, True)
    """
    try:
        return _Builder(Graph(pattern)).build()
    except (UnusualPatternError, RecursionError):
        return None


class _Builder:
    def __init__(self, graph: Graph) -> None:
        self._graph, self._visits = graph, 0
        sets = sorted({it.characters for it in graph.nodes} - {""})
        self._classes, self._sets_of = _classify(sets)
        # The last class is that of the markers, which are in no set.
        self._sets_of.append(set())

    def build(self) -> Automaton:
        width = len(self._sets_of)
        states: list[State] = [(self._graph.start,)]
        numbers = {states[0]: 0}
        openings = [self._step(states[0], kind)[0] for kind in range(width - 1)]
        # A marker is a word of its own.
        openings.append((MATCH,))
        table = []
        for number, state in enumerate(states):
            for kind in range(width):
                following, is_match = self._step(state, kind) if number else (openings[kind], False)
                flags = ACCEPTS * is_match
                if is_match and not following and openings[kind]:
                    # The next match starts with this character, so the scanner need not stop.
                    following, flags = openings[kind], flags | CUTS
                # Only the start has the number 0, even if a match comes to the same nodes again.
                if following and not numbers.get(following):
                    numbers[following] = len(states)
                    states.append(following)
                table.append(
                    numbers[following] * width << FLAG_BITS | flags if following else flags | STOPS
                )
        return Automaton(self._classes, np.array(table, np.uint32), width)

    def _step(self, state: State, kind: int) -> tuple[State, bool]:
        """Return the state after a character of one class, and whether a match ends before it."""
        waiting, seen, following = [*reversed(state)], set(), dict[int, None]()
        while waiting:
            if (at := waiting.pop()) == MATCH:
                # The ways that are left are less preferred than this match.
                return (*following,), True
            if at in seen:
                continue
            seen.add(at)
            self._visits += 1
            if self._visits > _MOST_VISITS:
                raise UnusualPatternError
            node = self._graph.nodes[at]
            is_in = node.characters in self._sets_of[kind]
            if node.kind == "take":
                following |= dict.fromkeys(node.following * is_in)
            elif node.kind == "branch" or is_in == (node.kind == "if"):
                waiting += reversed(node.following)
        return (*following,), False


@lru_cache(maxsize=2 * _MOST_SETS)
def _edges_of(characters: str) -> list[int]:
    """Return where a set's runs begin and end among all characters, with the unassigned last."""
    every = unicode.assigned_characters()[1] + unicode.UNASSIGNED
    return [end for run in regex.finditer(f"{characters}+", every) for end in run.span()]


def _classify(sets: list[str]) -> tuple[Classes, list[set[str]]]:
    """Return a table of each code point's class, and the sets that each class is in."""
    if len(sets) > _MOST_SETS:
        raise UnusualPatternError
    assigned, characters = unicode.assigned_characters()
    places, edges = len(characters) + 1, [*map(_edges_of, sets)]
    # No set begins or ends inside one of these stretches.
    starts = sorted({0}.union(*edges) - {places})
    is_in = np.array([np.searchsorted(it, starts, "right") % 2 for it in edges]).T
    numbers: dict[tuple[int, ...], int] = {}
    kinds = [numbers.setdefault((*it,), len(numbers)) for it in is_in.tolist()]
    if len(numbers) > _MOST_CLASSES:
        raise UnusualPatternError
    by_character = np.repeat(kinds, np.diff([*starts, places]))
    # The table covers all that four bytes can encode, so even damaged text stays inside it.
    classes = np.full(1 << 21, by_character[-1], np.uint16)
    classes[assigned] = by_character[:-1]
    return classes, [{it for it, has in zip(sets, row, strict=True) if has} for row in numbers]
