import pytest

from workbench import Project


@pytest.fixture
def project(tmp_path):
    # These characters mean something in a URL.
    with Project.open(tmp_path / "new folder" / "a #%20 é.tokproj", create=True) as opened:
        yield opened
