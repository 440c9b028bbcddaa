"""This module builds two sample corpora from the docs and source that come with every Python."""

import sysconfig
from collections.abc import Iterator
from pathlib import Path

from workbench.corpus.sources import blocks_of
from workbench.text.blocks import Block

_NOT_THE_LIBRARY = {"site-packages", "dist-packages", "test", "tests", "idle_test", "pydoc_data"}


def _documentation() -> Iterator[Block]:
    from pydoc_data.topics import topics

    # Many topics repeat each other's paragraphs.
    paragraphs = (part for topic in topics.values() for part in topic.split("\n\n"))
    return blocks_of(f"{paragraph}\n\n" for paragraph in dict.fromkeys(paragraphs))


def _library_source() -> Iterator[Block]:
    root = Path(sysconfig.get_path("stdlib"))
    packages = (path for path in root.iterdir() if path.name not in _NOT_THE_LIBRARY)
    files = [*root.glob("*.py"), *(file for folder in packages for file in folder.glob("*.py"))]
    # The build's own settings are not source, and name the machine's folders.
    sources = sorted(file for file in files if not file.name.startswith("_sysconfigdata"))
    return blocks_of(file.read_text(encoding="utf-8", errors="replace") for file in sources)


SAMPLES = {"Python docs": _documentation, "Python source": _library_source}
