"""An experiment as the command that trains it, and the way that command names corpora."""

import re
import shlex
import sys
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from workbench.families.settings import Settings
from workbench.project.corpora import Corpus
from workbench.project.experiments import Experiment
from workbench.project.parallel_sets import sets_among
from workbench.project.plans import rerun
from workbench.project.project import Project
from workbench.text.blocks import check_weight
from workbench.text.splits import NAMED_PATTERNS, SPLITS
from workbench.tokenizer.tokenizer import Tokenizer


def weighted_corpora(project: Project, texts: Sequence[str]) -> list[Corpus]:
    """Each is NAME or NAME:WEIGHT. A parallel set stands for those of its corpora not named too."""
    corpora = project.corpora()
    named = sets_among(corpora) | {corpus.name: [corpus] for corpus in corpora}
    chosen = []
    for name, weight in (_name_and_weight(text, named) for text in texts):
        members = named.get(name) or [project.corpus(name)]
        chosen.append([replace(corpus, weight=weight) for corpus in members])
    singly = [members[0] for members in chosen if len(members) == 1]
    return [it for members in chosen for it in members if len(members) == 1 or it not in singly]


def _name_and_weight(text: str, known: Collection[str]) -> tuple[str, int]:
    """A name may hold colons itself."""
    name, _, weight = text.rpartition(":")
    is_number = weight.strip().isdecimal() and len(weight) < 100
    if name in known and (is_number or text not in known):
        return name, check_weight(int(weight) if is_number else weight)
    return name if is_number and name and text not in known else text, 1


def command_for(project: Project, experiment: Experiment, tokenizer: Tokenizer) -> str:
    plan = rerun(experiment, tokenizer)
    words = ["workbench", "train", "--project", str(project.path)]
    is_cut = tokenizer.record and tokenizer.record.trained_to == plan.settings.vocab_size
    # Options cannot spell a seed or a base, each corpus's language, or a size of a larger run.
    # Nor can they ask for the rules by which a run of format 3 read its text.
    is_older = plan.settings.longest_passage or any(
        corpus.parallel_set and corpus.with_line_ends for corpus in plan.corpora
    )
    if plan.settings.seed_vocabulary or plan.base or plan.development or is_cut or is_older:
        return quoted([*words, "--rerun", experiment.name])
    for corpus in plan.corpora:
        is_bare = corpus.weight == 1 and ":" not in corpus.name
        words += ["--corpus", corpus.name if is_bare else f"{corpus.name}:{corpus.weight}"]
    return quoted([*words, *_options(plan.settings)])


def quoted(words: Sequence[str], platform: str = sys.platform) -> str:
    """For PowerShell on Windows, and for a POSIX shell elsewhere."""
    if platform != "win32":
        return shlex.join(words)
    # PowerShell takes typographic apostrophes for quotation marks too.
    escaped = (re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) for word in words)
    return " ".join(
        it if re.fullmatch(r"(?:--)?[A-Za-z][\w-]*|\d+", it) else f"'{it}'" for it in escaped
    )


def _options(settings: Settings) -> Iterator[str]:
    """The algorithm, the size, and whatever differs from the algorithm's defaults."""
    yield from ("--algorithm", settings.algorithm, "--vocab-size", str(settings.vocab_size))
    usual = Settings.from_options(algorithm=settings.algorithm)
    for name, value in vars(settings).items():
        flag = f"--{name.replace('_', '-')}"
        if value == getattr(usual, name) or name == "vocab_size":
            continue
        if name == "pattern" and value in NAMED_PATTERNS:
            split, digits = NAMED_PATTERNS[value]
            yield from ("--split", split)
            yield from () if digits == SPLITS[split].digits else ("--digits", str(digits))
        elif name == "special_tokens":
            yield from (word for token in value for word in ("--special-token", token))
        elif isinstance(value, bool):
            yield flag if value else f"--no-{flag[2:]}"
        else:
            yield from (flag, str(value))
