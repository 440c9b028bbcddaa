"""A drop-down chooses one of the project's corpora, or those that are selected."""

from collections.abc import Sequence

from workbench.gui.widgets.controls import chooser, refill
from workbench.project.items import Corpus
from workbench.training.plan import mix_name


class CorpusChoice:
    """This holds the drop-down, and the corpora that each of its items stands for."""

    def __init__(self, name: str, nothing: str = "") -> None:
        """With a text for `nothing`, no corpus is a choice too."""
        self.box, self._nothing = chooser(name, "", 34), nothing
        self._choices: dict[str, tuple[Corpus, ...]] = {}

    @property
    def corpora(self) -> tuple[Corpus, ...]:
        """The chosen corpora."""
        return self._choices.get(self.box.currentData(), ())

    def offer(self, corpora: Sequence[Corpus], chosen: Sequence[Corpus] = ()) -> None:
        """List each of the corpora, and choose some. This emits no signal."""
        groups = [tuple(chosen)] * (len(chosen) > 1) + [(it,) for it in corpora]
        self._choices = {_key(it): it for it in groups}
        names = {key: mix_name(it) for key, it in self._choices.items()}
        self.box.blockSignals(True)
        self.box.clear()
        refill(self.box, ({"": self._nothing} if self._nothing else {}) | names, _key(chosen))
        self.box.blockSignals(False)


def _key(corpora: Sequence[Corpus]) -> str:
    return " ".join(str(it.id) for it in corpora)
