"""What a release does with small tokenizers of every family.

Run at a release, `python -m tests.release.recording` writes tests/fixtures/release anew. Everything
else goes through the documented interface, so that the recording outlives a redesign.
"""

import json
import shutil
import sqlite3
import subprocess
import sys
import warnings
from contextlib import chdir, closing
from pathlib import Path
from tempfile import TemporaryDirectory

import workbench
from tests.support import ROOT, TRANSLATIONS, invented_prose, write_parallel

FOLDER = ROOT / "tests/fixtures/release"
FORMATS = ("huggingface", "sentencepiece", "tiktoken", "gpt2", "bert", "subword-nmt", "csv")
TEXTS = [
    "",
    "The cat's of 1984, and THE café.\n\n  indented\tline\r\n",
    " नमस्ते 猫 😀 ﬁ e\u0301 İ \0",
    "<s>of</s> the<|endoftext|> [CLS] and [MASK] <unk> ##ing ▁x </w> <0x41>",
]

_ON_PROSE = "--corpus prose --vocab-size"
RUNS = {
    "byte-bpe": f"{_ON_PROSE} 300 --held-out 10%",
    "gpt2": f"{_ON_PROSE} 300 --preset gpt2",
    "own-pattern": rf"{_ON_PROSE} 290 --pattern \p{{L}}+|\s --normalize nfkc --strip-accents",
    "bpe": f"{_ON_PROSE} 130 --preset textbook",
    "fused-bpe": f"{_ON_PROSE} 160 --algorithm bpe --end-of-word fused",
    "sentencepiece-bpe": f"{_ON_PROSE} 350 --preset llama2",
    "wordpiece": f"{_ON_PROSE} 130 --preset bert",
    "ratio": f"{_ON_PROSE} 140 --algorithm wordpiece --held-out 10%",
    "unigram": f"{_ON_PROSE} 370 --algorithm unigram --special-token <s> --held-out 10%",
    "word": f"{_ON_PROSE} 40 --algorithm word",
    "char": f"{_ON_PROSE} 30 --algorithm char",
    "exhausted": "--corpus set/deu_Latn --vocab-size 400",
    "articles": "--corpus articles:2 --corpus prose --vocab-size 320 --held-out 30%",
    "extended": "--corpus articles --extend gpt2 --add 20",
    "parity": "--corpus set --parity set --vocab-size 290",
}


def observed(tokenizer):
    encodings = [tokenizer.encode(text) for text in TEXTS]
    return {
        "algorithm": tokenizer.algorithm,
        "vocabulary": tokenizer.pieces(range(tokenizer.vocab_size)),
        "merges": [list(pair) for pair in tokenizer.merges],
        "bytes_per_token": tokenizer.bytes_per_token,
        "ids": [each.ids for each in encodings],
        "offsets": [[list(span) for span in each.offsets] for each in encodings],
        "decoded": [tokenizer.decode(each.ids) for each in encodings],
    }


def exported(tokenizer, folder):
    """The files of every format that holds the tokenizer exactly, by their paths in `folder`."""
    for name in FORMATS:
        try:
            with warnings.catch_warnings(action="error"):
                workbench.export(tokenizer, f"{folder / name}/", name, progress=False)
        except (workbench.WorkbenchError, UserWarning):
            shutil.rmtree(folder / name, ignore_errors=True)
    return files_in(folder)


def files_in(folder):
    files = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def command(line):
    return subprocess.check_output([sys.executable, "-m", "workbench", *line.split()])


def _write_inputs():
    import tokenizers

    prose = invented_prose(300)
    Path("prose.txt").write_bytes("".join(prose).encode())
    lines = invented_prose(840, seed=1)
    articles = ("\n".join(lines[start : start + 70]) for start in range(0, len(lines), 70))
    Path("articles.jsonl").write_text("".join(json.dumps({"text": it}) + "\n" for it in articles))
    write_parallel(Path("set"), TRANSLATIONS)
    theirs = tokenizers.BertWordPieceTokenizer()
    theirs.train_from_iterator(prose, vocab_size=120, show_progress=False)
    theirs.save("library.json")


def _make_project():
    for source in ("prose.txt", "articles.jsonl", "set --parallel"):
        command(f"corpus {source} --project project.tokproj")
    for name, options in RUNS.items():
        command(f"train {options} --project project.tokproj --name {name}")
    command("export gpt2 --project project.tokproj --format gpt2 -o files")
    command("import files --project project.tokproj --name imported")
    command("import library.json --project project.tokproj --name run-by-library")
    with closing(sqlite3.connect("project.tokproj", isolation_level=None)) as connection:
        connection.execute("UPDATE corpora SET note = 'Made-up words.' WHERE name = 'prose'")
        connection.execute("UPDATE experiments SET note = 'The <b>first</b>.' WHERE id = 1")


def record():
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir()
    with TemporaryDirectory() as scratch, chdir(scratch):
        _write_inputs()
        _make_project()
        (FOLDER / "list.json").write_bytes(command("list project.tokproj --json"))
        shutil.copy("project.tokproj", FOLDER)
        with workbench.Project.open("project.tokproj") as project:
            tokenizers = {it.name: project.load(it.name) for it in project.experiments()}
        rows = (f'"{name}": {json.dumps(observed(it))}' for name, it in tokenizers.items())
        (FOLDER / "tokenizers.json").write_text("{\n" + ",\n".join(rows) + "\n}\n")
        for name, tokenizer in tokenizers.items():
            exported(tokenizer, Path("exports", name))
        shutil.make_archive(FOLDER / "exports", "zip", "exports")


if __name__ == "__main__":
    record()
