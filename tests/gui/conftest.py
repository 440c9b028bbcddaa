import gc
import shutil
import threading

import pytest
from PySide6.QtCore import QCoreApplication, QEvent, QSettings

from tests.gui.driver import Driver
from workbench import Project
from workbench.analysis import warm_up
from workbench.base.jobs import finish


@pytest.fixture(scope="package", autouse=True)
def _kernels():
    """Loaded once and up front, so that no window or wait in a test includes it."""
    finish(warm_up.warm_up())
    # Or each test's collection would go through all that has been imported and compiled.
    gc.freeze()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(warm_up, "warm_up", lambda _: iter([]))
        yield


@pytest.fixture(scope="package")
def empty_project(tmp_path_factory):
    """Copying it spares each test the migrations."""
    with Project.open(tmp_path_factory.mktemp("empty") / "empty.tokproj", create=True) as project:
        return project.path


@pytest.fixture
def launch(qtbot, qapp, tmp_path, empty_project):
    """Opens a window; all of them share one home folder."""
    qapp.setStyle("Fusion")
    # Qt's file dialog would remember its folder for other tests, and for whoever runs them.
    QSettings.setPath(
        QSettings.Format.NativeFormat, QSettings.Scope.UserScope, str(tmp_path / ".qt")
    )
    threads = set(threading.enumerate())
    drivers = []

    usual = tmp_path / "test.tokproj"

    def launch(project=usual, *, settle=True):
        if project is usual and not usual.exists():
            shutil.copy(empty_project, usual)
        drivers.append(driver := Driver(qtbot, tmp_path, project))
        if settle:
            driver.settle()
        return driver

    yield launch
    unread = [text for driver in drivers for text in driver.open_messages()]
    for driver in drivers:
        driver.window.state.runs.unsaved.clear()
        driver.window.close()
        driver.window.deleteLater()
    # Left to the garbage collector, a window might go while Qt holds a lock that it needs.
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    qapp.setStyleSheet("")
    assert unread == []
    assert set(threading.enumerate()) <= threads


@pytest.fixture
def user(launch, prose_file):
    """A window with a corpus, ready to train to size 400."""
    driver = launch()
    driver.add(prose_file)
    driver.settle()
    driver.enter("vocab_size", "400")
    return driver


@pytest.fixture
def trained(user):
    user.press("Train")
    user.settle()
    return user
