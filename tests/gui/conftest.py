import gc
import shutil
import threading
from contextlib import closing

import pytest
from PySide6.QtCore import QSettings

from tests.gui.driver import Driver
from tests.gui.reuse import ReusedWindow
from tests.support import PROSE
from workbench import Project
from workbench.analysis import warm_up
from workbench.base.jobs import finish
from workbench.corpus.sources import blocks_of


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
def templates(tmp_path_factory, qapp):
    """A folder with an empty project, and one that has the prose."""
    qapp.setStyle("Fusion")
    folder = tmp_path_factory.mktemp("templates")
    Project.open(folder / "empty.tokproj", create=True)
    project = Project.open(folder / "prose.tokproj", create=True)
    finish(project.add_corpus(blocks_of(["".join(PROSE)]), "prose"))
    return folder


@pytest.fixture(autouse=True)
def _surroundings(tmp_path, quick_processes):
    # Qt's file dialog would remember its folder for other tests, and for whoever runs them.
    QSettings.setPath(
        QSettings.Format.NativeFormat, QSettings.Scope.UserScope, str(tmp_path / ".qt")
    )


@pytest.fixture
def launch(qtbot, tmp_path, templates):
    """Opens a new window; all of them share one home folder."""
    threads = set(threading.enumerate())
    drivers = []

    usual = tmp_path / "test.tokproj"

    def launch(project=usual, *, settle=True):
        if project is usual and not usual.exists():
            shutil.copy(templates / "empty.tokproj", usual)
        drivers.append(driver := Driver(qtbot, tmp_path, project))
        if settle:
            driver.settle()
        return driver

    yield launch
    unread = [text for driver in drivers for text in driver.open_messages()]
    for driver in drivers:
        driver.quit()
    assert unread == []
    assert set(threading.enumerate()) <= threads


@pytest.fixture(scope="package")
def _reused(tmp_path_factory):
    with closing(ReusedWindow(tmp_path_factory)) as reused:
        yield reused


@pytest.fixture
def user(request, qtbot, _reused, templates, prose_file, tmp_path):
    """A window with a corpus, ready to train to size 400. It is new if the test has `launch`."""
    shutil.copy(templates / "prose.tokproj", project := tmp_path / "test.tokproj")
    is_new = "launch" in request.fixturenames
    driver = request.getfixturevalue("launch")() if is_new else _reused.open(qtbot, project)
    driver.enter("vocab_size", "400")
    yield driver
    if not is_new:
        _reused.tidy()


@pytest.fixture
def trained(user):
    user.press("Train")
    user.settle()
    return user
