"""An experiment can be spelled as the command that trains it, which names its corpora."""

import re
import shlex
import sys
from collections.abc import Collection, Sequence
from pathlib import Path

from workbench.families.catalogue import OPTIONS
from workbench.project.items import Corpus, Experiment, corpora_for, sets_among
from workbench.project.planning import rerun
from workbench.text.blocks import check_weight
from workbench.tokenizer.record import Source
from workbench.tokenizer.tokenizer import Tokenizer


def weighted_corpora(corpora: Sequence[Corpus], texts: Sequence[str]) -> list[Corpus]:
    """Return the corpora that texts of the form NAME or NAME:WEIGHT stand for.

    A parallel set stands for those of its corpora that are not named too.
    """
    known = {*sets_among(corpora), *(corpus.name for corpus in corpora)}
    named = (_name_and_weight(text, known) for text in texts)
    chosen = [corpora_for(Source(name, weight=weight), corpora) for name, weight in named]
    singly = [members[0] for members in chosen if len(members) == 1]
    return [it for members in chosen for it in members if len(members) == 1 or it not in singly]


def _name_and_weight(text: str, known: Collection[str]) -> tuple[str, int]:
    """Split NAME:WEIGHT, where the name may hold colons itself."""
    name, _, weight = text.rpartition(":")
    is_number = weight.strip().isdecimal() and len(weight) < 100
    if name in known and (is_number or text not in known):
        return name, check_weight(int(weight) if is_number else weight)
    return name if is_number and name and text not in known else text, 1


def command_for(project: Path, experiment: Experiment, tokenizer: Tokenizer) -> str:
    """Return the command that trains an experiment of the project at a path again."""
    plan = rerun(experiment, tokenizer)
    settings, words = plan.settings, ["workbench", "train", "--project", str(project)]
    is_cut = tokenizer.record and tokenizer.record.trained_to == settings.vocab_size
    # Options cannot spell a seed or a base, each corpus's language, or a size of a larger run.
    # Nor can they ask for the rules by which a run of format 3 read its text.
    is_older = settings.longest_passage or any(
        corpus.parallel_set and corpus.with_line_ends for corpus in experiment.corpora
    )
    has_others = plan.extend or len(experiment.corpora) < len(plan.sources)
    if settings.seed_vocabulary or has_others or is_cut or is_older:
        return quoted([*words, "--rerun", experiment.name])
    for corpus in experiment.corpora:
        is_bare = corpus.weight == 1 and ":" not in corpus.name
        words += ["--corpus", corpus.name if is_bare else f"{corpus.name}:{corpus.weight}"]
    for name, value in settings.as_options().items():
        flag = OPTIONS[name].flag
        if isinstance(value, bool):
            words.append(flag if value else f"--no-{flag[2:]}")
        else:
            values = value if isinstance(value, tuple) else [value]
            words += [word for each in values for word in (flag, str(each))]
    return quoted(words)


def quoted(words: Sequence[str], platform: str = sys.platform) -> str:
    """Join a command's words for PowerShell on Windows, and for a POSIX shell elsewhere."""
    if platform != "win32":
        return shlex.join(words)
    # PowerShell takes typographic apostrophes for quotation marks too.
    escaped = (re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) for word in words)
    return " ".join(
        it if re.fullmatch(r"(?:--)?[A-Za-z][\w-]*|\d+", it) else f"'{it}'" for it in escaped
    )
