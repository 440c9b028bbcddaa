"""What differs on Windows, as far as it can be tried elsewhere."""

from pathlib import PurePosixPath, PureWindowsPath

import pytest

from workbench.project.command_line import quoted
from workbench.project.storage.database import uri_of


@pytest.mark.parametrize(
    ("path", "uri"),
    [
        (PurePosixPath("/a b/c?.tokproj"), "file:///a%20b/c%3F.tokproj"),
        (PureWindowsPath(r"C:\Texts\é.tokproj"), "file:///C:/Texts/%C3%A9.tokproj"),
        (PureWindowsPath(r"\\server\share\a.tokproj"), "file:////server/share/a.tokproj"),
    ],
)
def test_a_projects_address_has_no_host(path, uri):
    assert uri_of(path) == uri


def test_a_command_is_quoted_for_powershell():
    words = [
        "workbench",
        "--vocab-size",
        "400",
        "<|endoftext|>",
        "Ann's “$x”’",
        r"C:\a b",
        "1kb",
        "",
    ]

    assert quoted(words, "win32") == (
        r"workbench --vocab-size 400 '<|endoftext|>' 'Ann''s “$x”’’' 'C:\a b' '1kb' ''"
    )
