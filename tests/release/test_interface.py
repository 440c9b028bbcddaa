"""The interface that the manual promises. To add a name, add its line. None may be taken out."""

import inspect
import json
import re

import pytest
from typer.main import get_command

import workbench
from tests.support import PROSE, ROOT, TRANSLATIONS, write_parallel
from workbench.cli.main import application

PROMISED = (ROOT / "tests/fixtures/interface.txt").read_text(encoding="utf-8").splitlines()

JSON_COMMANDS = {
    "corpus": "corpus prose.txt --project p.tokproj",
    "corpus --against": "corpus prose.txt prose.txt --against set --ngrams 2 --duplicates",
    "concordance": "concordance the prose.txt",
    "deduplicate": "deduplicate prose.txt -o clean.txt",
    "lesson": "lesson bpe",
    "evaluate": "evaluate tok prose.txt",
    "evaluate --metrics": "evaluate tok prose.txt --metrics",
    "tax": "tax tok set",
    "compare": "compare tok --parallel set --baseline tok@280 --morphemes gold.tsv",
    "tag": "tag p.tokproj one --add a",
    "train": "train prose.txt --vocab-size 300",
    "trim": "trim tok prose.txt",
    "edit": "edit tok --add-special <x> --check-on prose.txt",
    "audit": "audit tok",
    "tokenize": "tokenize tok prose.txt -o ids.bin",
    "rename": "rename p.tokproj prose text",
    "delete": "delete p.tokproj text",
    "restore": "restore p.tokproj text",
    "list": "list p.tokproj",
    "empty-trash": "empty-trash p.tokproj",
}
KEYS_THAT_ARE_DATA = ("scripts", "settings", "languages", "shares", "findings")
# What an option needs beside it.
COMPANIONS = {
    "end-of-word": "--algorithm bpe",
    "score": "--algorithm wordpiece",
    **dict.fromkeys(("seed-pieces", "counts", "pruning"), "--algorithm unigram"),
}


def promised(kind):
    return [line.removeprefix(f"{kind} ") for line in PROMISED if line.startswith(f"{kind} ")]


def flags():
    for name, command in get_command(application()).commands.items():
        for option in command.params:
            spellings = (*option.opts, *option.secondary_opts)
            yield from (f"{name} {flag}" for flag in spellings if flag.startswith("-"))


def names():
    for name in workbench.__all__:
        yield f"workbench.{name}"
        if inspect.isfunction(function := getattr(workbench, name)):
            parameters = list(inspect.signature(function).parameters)
            yield from (f"workbench.{name}({it})" for it in parameters)


def keys_of(value, path=""):
    if isinstance(value, list):
        for item in value:
            yield from keys_of(item, path)
    elif isinstance(value, dict):
        for key, inner in value.items():
            name = f"{path}.{'*' if path.endswith(KEYS_THAT_ARE_DATA) else key}"
            yield name[1:]
            yield from keys_of(inner, name)


def json_keys(run, tmp_path):
    write_parallel(tmp_path / "set", TRANSLATIONS)
    run("train prose.txt --vocab-size 300 --project p.tokproj -o tok --name one")
    (tmp_path / "gold.tsv").write_text("then\tthe @@n\n")
    run("corpus set/eng_Latn.txt --project p.tokproj")
    run("delete p.tokproj eng_Latn")
    for title, command in JSON_COMMANDS.items():
        yield from (f"{title} {key}" for key in keys_of(json.loads(run(command, "--json")[1])))


def test_every_line_is_of_a_kind_that_is_checked():
    kinds = {line.split()[0] for line in PROMISED}

    assert kinds == {"flag", "name", "member", "json", "value", "variable"}


def test_flags():
    assert sorted(flags()) == promised("flag")


def test_names_and_their_parameters():
    assert sorted(names()) == promised("name")


def test_json_keys(run, tmp_path):
    assert sorted(set(json_keys(run, tmp_path))) == promised("json")


def test_methods_and_attributes(tokenizer, tmp_path):
    project = workbench.Project.open(tmp_path / "p.tokproj", create=True)
    project.store("one", tokenizer)
    tax = workbench.tax(tokenizer, write_parallel(tmp_path / "set", TRANSLATIONS))
    owners = {
        "Tokenizer": tokenizer,
        "Encoding": tokenizer.encode("a"),
        "Project": project,
        "Project.experiments()": project.experiments()[0],
        "encode()": workbench.encode(tokenizer, texts=PROSE),
        "evaluate()": workbench.evaluate(tokenizer, texts=PROSE, metrics=True),
        "export()": workbench.export(tokenizer, tmp_path / "out"),
        "list_files()": workbench.list_files(tmp_path / "set")[0],
        "tax()": tax,
        "tax().languages": tax.languages["deu_Latn"],
    }
    for line in promised("member"):
        owner, name, *parameters = line.split()
        member = getattr(owners[owner], name)
        if parameters:
            assert list(inspect.signature(member).parameters)[: len(parameters)] == parameters


@pytest.mark.parametrize("line", promised("value"))
def test_option_values(run, line):
    option, *values = line.split()
    run("train prose.txt --vocab-size 260 -o tok")
    if option == "format":
        command = "export tok -o out"
    else:
        command = f"train prose.txt --vocab-size 330 {COMPANIONS.get(option, '')}"

    def is_known(value):
        return "Choose from" not in str(run(command, f"--{option}", value)[0])

    assert all(map(is_known, values))
    assert not is_known("no-such-value")


def test_environment_variables():
    source = "".join(path.read_text("utf-8") for path in (ROOT / "workbench").rglob("*.py"))

    assert sorted(set(re.findall(r"WORKBENCH_[A-Z_]+", source))) == promised("variable")
