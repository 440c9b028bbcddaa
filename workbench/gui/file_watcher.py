"""Noticing that another program has changed the project's file."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QFileSystemWatcher, QObject, QTimer, Signal

from workbench.gui.workers import Worker

_DELAY_MS = 300


class FileWatcher(QObject):
    """One write is often followed by more, so it tells of them a moment later, and once."""

    changed = Signal()

    def __init__(self, parent: QObject, writers: Sequence[Worker]) -> None:
        """It also waits for the window's own `writers`."""
        super().__init__(parent)
        self._writers = writers
        self._files = QFileSystemWatcher(self)
        self._soon = QTimer(self, singleShot=True, interval=_DELAY_MS)
        self._files.fileChanged.connect(lambda: self._soon.isActive() or self._soon.start())
        self._soon.timeout.connect(self._tell)

    def watch(self, path: Path) -> None:
        if self._files.files():
            self._files.removePaths(self._files.files())
        self._files.addPath(str(path))

    def _tell(self) -> None:
        if any(worker.is_busy for worker in self._writers):
            self._soon.start()
        else:
            self.changed.emit()
