"""Excerpts are parts of a project's text that are small enough to show or encode at once."""

from collections.abc import Iterator, Sequence

from workbench.base.jobs import Job, Progress
from workbench.base.wording import as_size, listed
from workbench.corpus.sampling import Sampling
from workbench.project.items import Corpus
from workbench.project.project import Project
from workbench.text.blocks import DOCUMENT_END, Block
from workbench.text.sample import Sample

AFFORDABLE = Sampling(4 * 10**6)
"""As much as a view may encode with a library, which takes a second for each megabyte."""


def affordable_text(project: Project, corpora: Sequence[Corpus]) -> tuple[Iterator[Block], str]:
    """Return the text of corpora, or a sample if it is large, and a name for that."""
    name, blocks = listed([corpus.name for corpus in corpora], most=2), project.read(corpora)
    if sum(corpus.bytes for corpus in corpora) <= AFFORDABLE.size:
        return blocks, name
    return AFFORDABLE.draw(blocks), f"{as_size(AFFORDABLE.size)} of {name}"


def sample_of(project: Project, corpora: Sequence[Corpus]) -> Job[list[str]]:
    """Return texts from all over the corpora, on which an export can be checked."""
    sample = Sample()
    for block in sample.watch(project.read(corpora)):
        yield Progress("Sampling the corpus", block.fraction)
    return sample.texts


def preview_of(project: Project, corpus: Corpus, most_bytes: int = 2000) -> str:
    """Return the start of a corpus, without blank lines."""
    start = project.blocks(corpus)[0][:most_bytes]
    lines = start.replace(DOCUMENT_END, b"\n").decode(errors="ignore").splitlines()
    return "\n".join(line for line in lines if line.strip())
