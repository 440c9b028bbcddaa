"""The dialogs that weight several corpora, and that draw a sample of one."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from PySide6.QtWidgets import QFormLayout, QLineEdit, QSpinBox, QWidget

from workbench.base.errors import WorkbenchError
from workbench.base.wording import as_size
from workbench.corpus.sampling import Sampling
from workbench.gui.widgets.controls import label
from workbench.gui.widgets.dialogs import FormDialog
from workbench.gui.widgets.layouts import row, scrolling_form
from workbench.project.corpora import Corpus
from workbench.text.blocks import LARGEST_WEIGHT

_LONGEST_LABEL = 40


class WeightsDialog(FormDialog):
    def __init__(
        self, parent: QWidget, corpora: Sequence[Corpus], use: Callable[[list[Corpus]], object]
    ) -> None:
        super().__init__(parent, "Weights", "Use", lambda: use(self._weighted()))
        self._corpora = corpora
        self.boxes = [QSpinBox(minimum=1, maximum=LARGEST_WEIGHT, prefix="× ") for _ in corpora]
        self.shares = [label(style="muted") for _ in corpora]
        self.form.addRow(
            label("A corpus with weight 3 counts as if its text were there three times.")
        )
        rows = QFormLayout()
        rows.setContentsMargins(0, 0, 0, 0)
        for corpus, box, share in zip(corpora, self.boxes, self.shares, strict=True):
            box.setValue(corpus.weight)
            box.setAccessibleName(corpus.name)
            box.valueChanged.connect(self._show_shares)
            rows.addRow(label(corpus.name[:_LONGEST_LABEL]), row(box, share))
        self._show_shares()
        self.form.addRow(scrolling_form(rows))

    def _weighted(self) -> list[Corpus]:
        pairs = zip(self._corpora, self.boxes, strict=True)
        return [replace(corpus, weight=box.value()) for corpus, box in pairs]

    def _show_shares(self) -> None:
        sizes = [corpus.bytes * corpus.weight for corpus in self._weighted()]
        for share, size in zip(self.shares, sizes, strict=True):
            share.setText(f"{size / sum(sizes):.1%} of the bytes")


class SampleDialog(FormDialog):
    def __init__(self, parent: QWidget, corpus: Corpus, draw: Callable[[Sampling], object]) -> None:
        def submit() -> None:
            sampling = Sampling.from_options(self.bytes.text(), self.seed.value())
            if sampling is None or sampling.size >= corpus.bytes:
                raise WorkbenchError(f"The whole corpus has only {as_size(corpus.bytes)}.")
            draw(sampling)

        super().__init__(parent, "Draw a Sample", "Draw", submit)
        self.bytes = QLineEdit(as_size(corpus.bytes // 10))
        self.bytes.selectAll()
        self.seed = QSpinBox(maximum=10**9)
        purpose = f"Random documents of “{corpus.name}” ({as_size(corpus.bytes)}) become a corpus."
        self.form.addRow(label(purpose, wrap=True))
        self.add_row("&Size", self.bytes, "Such as 500 kB or 10 MB.")
        self.add_row("S&eed", self.seed, "The same seed draws the same sample.")
