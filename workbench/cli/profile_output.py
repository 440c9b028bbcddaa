"""A corpus's profile is printed here, as text or JSON."""

from typing import Any

from workbench.analysis.corpus.characters import character_name
from workbench.analysis.corpus.profile import Profile
from workbench.cli import output
from workbench.corpus.report import Report
from workbench.tokenizer.tokens import readable

_LONGEST_SHOWN = 40


def print_profile(
    profile: Profile, name: str | None, report: Report | None, top: int, *, as_json: bool
) -> None:
    """Print a profile with its `top` words and characters."""
    figures: dict[str, Any] = {"name": name} if name else {}
    figures |= profile.figures
    texts = profile.words.rows(0, top).compact().texts()
    words = list(zip(texts, profile.word_counts.tolist(), strict=False))
    counts = profile.character_counts
    coverage = (counts.cumsum() / counts.sum())[:top].tolist()
    characters = list(zip(profile.characters.tolist(), counts.tolist(), coverage, strict=False))
    if as_json:
        figures["scripts"] = profile.scripts
        figures["top_words"] = [{"word": word, "count": count} for word, count in words]
        figures["top_characters"] = [
            {"character": chr(code), "name": character_name(code), "count": n, "coverage": share}
            for code, n, share in characters
        ]
        if report:
            figures["skipped_files"] = report.skipped.total()
            figures["files"] = [file._asdict() for file in report.listing]
            figures["skipped_rows"] = report.bad_rows
        output.print_json(figures)
        return
    output.print_figures(figures, as_json=False)
    tables: dict[tuple[str, ...], list[tuple[object, ...]]] = {
        ("Script", "Share"): [(script, f"{it:.2%}") for script, it in profile.scripts.items()],
        ("Word", "Count"): [(_shortened(word), count) for word, count in words],
        ("Character", "Count", "Coverage"): [
            (f"{_shortened(chr(code))} {character_name(code)}", count, f"{share:.2%}")
            for code, count, share in characters
        ],
    }
    for heading, rows in tables.items():
        if rows:
            print()
            output.print_table([heading, *rows])


def _shortened(text: str) -> str:
    """Control characters become signs, so that a corpus cannot steer the terminal."""
    return readable(text[:_LONGEST_SHOWN].encode()) + "…" * (len(text) > _LONGEST_SHOWN)
