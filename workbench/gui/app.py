"""This module starts the window, or says why it cannot start."""

import gc
import logging
import os
import signal
import sys
from importlib.resources import files
from logging.handlers import RotatingFileHandler
from pathlib import Path
from tempfile import TemporaryFile
from typing import TYPE_CHECKING

from workbench.base.errors import WorkbenchError
from workbench.gui.state.folders import data_folder

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

    from workbench.gui.shell.window import MainWindow

_WITHOUT_WINDOW = (
    "The command line does the same work without one: try `workbench train FILE -o DIR`, "
    "or `workbench --help`."
)


def open_window(project: Path | None) -> int:
    """Run the window on a project, or on the last one, and return the exit status."""
    application = _start_qt()

    from PySide6.QtCore import QTimer
    from PySide6.QtGui import QIcon

    from workbench.gui.shell.window import LOG_NAME, MainWindow

    home = data_folder()
    _start_log(home / LOG_NAME)
    application.setWindowIcon(QIcon(str(files("workbench.resources") / "icon.svg")))
    window = MainWindow(home)
    sys.excepthook = lambda _, error, __: window.show_error(error)
    window.show()
    window.start(project)

    for interruption in (signal.SIGINT, signal.SIGTERM):
        signal.signal(interruption, lambda *_: QTimer.singleShot(0, application.closeAllWindows))
    # Python handles a signal only when it gets to run.
    heartbeat = QTimer(window, interval=250)
    heartbeat.timeout.connect(lambda: None)
    heartbeat.start()
    favour_the_gui_thread(window)
    return application.exec()


def favour_the_gui_thread(window: "MainWindow") -> None:
    """Tune the interpreter so that workers and the garbage collector do not delay repaints."""
    # Each call from Qt into Python waits for the GIL, and a repaint makes hundreds.
    sys.setswitchinterval(0.0005)
    # What has been loaded stays, and a full collection that visits it would stall a repaint.
    gc.freeze()
    window.workspace.kernels.busy_changed.connect(gc.freeze)


def _start_log(path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        # A log that exists would open even in a read-only folder, or on a full disk.
        with TemporaryFile(dir=path.parent, buffering=0) as probe:
            probe.write(b"\n")
        log = RotatingFileHandler(path, maxBytes=10**6, backupCount=1, encoding="utf-8")
    except OSError as error:
        elsewhere = ", or set XDG_DATA_HOME to another" if sys.platform == "linux" else ""
        raise WorkbenchError(
            f"Cannot write in {path.parent}, where the window keeps its settings: "
            f"{error.strerror}. Make that folder writable{elsewhere}. {_WITHOUT_WINDOW}"
        ) from error
    logging.basicConfig(handlers=[log], format="%(asctime)s %(levelname)s %(message)s")
    # A disk that fills up later must not turn each entry into a traceback.
    logging.raiseExceptions = False


def _start_qt() -> "QApplication":
    needs_display = sys.platform not in ("win32", "darwin")
    if needs_display and not any(map(os.getenv, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        raise WorkbenchError(f"There is no display to open the window on. {_WITHOUT_WINDOW}")
    try:
        from PySide6.QtCore import QtMsgType, qInstallMessageHandler
        from PySide6.QtWidgets import QApplication
    except ImportError as error:
        raise WorkbenchError(
            f"The window needs a system library that is missing ({error}). On Debian and Ubuntu, "
            f"./run installs it. {_WITHOUT_WINDOW}"
        ) from error

    warnings = []

    def explain_failure(kind: QtMsgType, _: object, text: str) -> None:
        if kind != QtMsgType.QtFatalMsg:
            warnings.append(text)
            return
        cause = warnings[0] if warnings else text
        print(f"Error: The display cannot be used ({cause}). {_WITHOUT_WINDOW}", file=sys.stderr)
        # Qt would abort with a core dump, and no exception can pass through it.
        os._exit(1)

    previous = qInstallMessageHandler(explain_failure)
    application = QApplication(["tokenizer-workbench"])
    qInstallMessageHandler(previous)
    application.setStyle("Fusion")
    return application
