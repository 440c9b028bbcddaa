"""Rebuild the example projects: python tools/example_projects.py [FOLDER]"""

import sys
from dataclasses import replace
from pathlib import Path

from workbench.base.jobs import finish
from workbench.corpus.sources import Files
from workbench.families.catalogue import ALGORITHMS
from workbench.families.settings import Settings
from workbench.project.project import Project
from workbench.training.plan import Plan

EXAMPLES = Path(__file__).parents[1] / "projects"

OPTIONS = {
    "char": {"vocab_size": 40},
    "word": {"vocab_size": 150},
    "bpe": {"vocab_size": 250},
    "wordpiece": {"vocab_size": 300},
    "unigram": {"vocab_size": 200, "byte_fallback": False},
    "sentencepiece-bpe": {"vocab_size": 250, "byte_fallback": False},
    "byte-bpe": {"vocab_size": 450},
}


def new_project(path):
    path.unlink(missing_ok=True)
    return Project.open(path, create=True)


def add_text(project, file_name, name):
    files = Files(EXAMPLES / "texts" / file_name)
    return finish(project.add_corpus(files, name, origin=files.origin))


def add_run(project, corpora, name, note, **options):
    # The texts are too short for much to occur twice.
    plan = Plan(tuple(corpora), Settings.from_options(min_frequency=1, **options), name)
    project.set_details(*finish(project.train(plan)).experiments, note=note)


def build(folder):
    project = new_project(folder / "algorithms.tokproj")
    story = add_text(project, "lighthouse.en.txt", "The lighthouse")
    for name, options in OPTIONS.items():
        algorithm = ALGORITHMS[name]
        note = f"{algorithm.description} Type “lighthouses” and drag the size slider."
        add_run(project, [story], algorithm.label, note, algorithm=name, **options)

    project = new_project(folder / "weights.tokproj")
    english = add_text(project, "lighthouse.en.txt", "English")
    german = add_text(project, "lighthouse.de.txt", "German")
    note = "Select the German corpus, and compare its token counts under Corpus ▸ Documents."
    for weight in (1, 5):
        corpora = [english, replace(german, weight=weight)]
        add_run(project, corpora, f"German × {weight}", note, vocab_size=450)


if __name__ == "__main__":
    build(Path(sys.argv[1]) if sys.argv[1:] else EXAMPLES)
