"""The examples in the README and the docs, run in the order of each page."""

import io
import json
import re
import runpy
import shlex
import shutil
import sys
from importlib.util import find_spec

import pytest
from typer.main import get_command

from tests.formats.published import ON_THE_HUB
from tests.support import PROSE, ROOT, hub_file, invented_prose
from workbench.cli.main import application, main

PAGES = [
    ROOT / "README.md",
    ROOT / "CHANGELOG.md",
    *sorted((ROOT / "docs").glob("*.md")),
    ROOT / "projects/README.md",
]
# These set up, test or measure the program. What is left is its use.
NOT_USE = re.compile(r"\./run( test.*)?$|pip install |\.venv/|dask ")


def text_of(page):
    return page.read_text(encoding="utf-8")


def examples(page):
    """Each block of Python, and each command."""
    for language, block in re.findall(r"```(python|sh)\n(.*?)```", text_of(page), re.DOTALL):
        lines = (re.sub(r"\s+#.*", "", line) for line in block.replace("\\\n", "").splitlines())
        commands = [line for line in lines if not NOT_USE.match(line)]
        yield from [(language, block)] if language == "python" else (("sh", it) for it in commands)


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    """All that the examples name, and do not make."""
    tmp_path = tmp_path_factory.mktemp("inputs")
    texts = {"corpus.txt": invented_prose(9000, stems=60_000), "english.txt": PROSE}
    for name, lines in (texts | {"turkish.txt": invented_prose(900, stems=9000, seed=1)}).items():
        (tmp_path / name).write_bytes("".join(lines).encode())
    rows = (
        json.dumps({"id": number, "text": line}) for number, line in enumerate(texts["corpus.txt"])
    )
    (tmp_path / "articles.jsonl").write_bytes("\n".join(rows).encode())
    for folder in ("resources/parallel", "flores200/dev", "flores200/devtest", "corpora"):
        shutil.copytree(ROOT / "resources/parallel", tmp_path / folder)
    return tmp_path


@pytest.fixture
def files(inputs, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(inputs, tmp_path, dirs_exist_ok=True))


@pytest.mark.usefixtures("files")
@pytest.mark.filterwarnings("ignore:The corpus ran out", "ignore::ResourceWarning")
@pytest.mark.parametrize("page", [it for it in PAGES if any(examples(it))], ids=lambda it: it.name)
def test_the_examples_run(page, monkeypatch, capsys, request):
    names, is_without_hub = {}, False
    for language, example in examples(page):
        if language == "python":
            # PyTorch is no dependency, so its recipe runs only where it is installed.
            if "import torch" not in example or find_spec("torch"):
                exec(example, names)
            continue
        *echo, command = map(shlex.split, example.split(" | "))
        assert command[0] in ("workbench", "./run")
        if "--scheduler" in command:
            command[command.index("--scheduler") + 1] = request.getfixturevalue("address")
        try:
            for name in {*ON_THE_HUB}.intersection(command):
                hub_file(name)
        except pytest.skip.Exception:
            is_without_hub = True
            continue
        monkeypatch.setattr(sys, "argv", command)
        typed = "".join(f"{words[1]}\n" for words in echo).encode()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(typed)))
        with pytest.raises(SystemExit) as end:
            main()
        assert end.value.code == 0, example
        assert capsys.readouterr().out, example
    if is_without_hub:
        pytest.skip("the Hub cannot be reached for some examples; the others ran")


@pytest.mark.parametrize("page", PAGES, ids=lambda it: it.name)
def test_every_link_leads_somewhere(page):
    for name, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text_of(page)):
        target = page.parent / name if name else page
        assert target.is_file()
        if anchor:
            headings = re.findall(r"^#+ (.*)", text_of(target), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", it).lower().replace(" ", "-") for it in headings
            ]


def test_the_tables_of_options_are_what_their_rows_say():
    page = text_of(ROOT / "docs/reference.md")

    assert page.count("<!-- options: ") == 4
    assert runpy.run_path(str(ROOT / "tools/option_tables.py"))["with_tables"](page) == page


def test_the_reference_has_every_flag_and_no_other():
    page = text_of(ROOT / "docs/reference.md").replace("[no-]", "")
    options = (
        option for it in get_command(application()).commands.values() for option in it.params
    )
    flags = {flag for it in options for flag in (*it.opts, *it.secondary_opts) if flag[:2] == "--"}
    documented = set(re.findall(r"--[a-z][a-z-]+", page))

    assert documented - flags == {"--version"}
    assert {flag for flag in flags - documented if not flag.startswith("--no-")} == set()
