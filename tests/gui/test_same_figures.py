"""One tokenizer on one text has one figure, in the window, the commands and Python."""

import json
from dataclasses import asdict

import pytest

import workbench
from tests.gui.driver import cells
from tests.gui.panels.test_corpora import open_page as open_corpus_page
from tests.gui.panels.test_results import open_results, shown
from tests.support import PROSE, TRANSLATIONS, write_parallel

pytestmark = pytest.mark.filterwarnings("ignore:The corpus ran out")

OPTIONS = {
    "byte-bpe": {"vocab_size": 330},
    "wordpiece": {"vocab_size": 150},
    "unigram": {"vocab_size": 330},
    "word": {"vocab_size": 20},
}


def train_everywhere(user, run, algorithm, source, held_out):
    """Return Python's tokenizer, and what the command has printed."""
    size = OPTIONS[algorithm]["vocab_size"]
    inputs = user.window.panels["training"].form.inputs
    inputs["algorithm"].set(algorithm)
    inputs["held_out"].set(held_out)
    user.enter("vocab_size", str(size))
    user.press("Train")
    user.settle()
    flags = f"--algorithm {algorithm} --vocab-size {size} --held-out {held_out}"
    printed = run(f"train {source} {flags} -o out")[1]
    return workbench.train(source, algorithm=algorithm, vocab_size=size, held_out=held_out), printed


def measured_in_results(user, column=0):
    results = open_results(user).shown
    (found,) = results.of(results.entries[0], results.texts[column])
    return found.metrics


@pytest.mark.parametrize("algorithm", OPTIONS)
def test_on_a_file(user, run, algorithm):
    tokenizer, printed = train_everywhere(user, run, algorithm, "prose.txt", 0)
    expected = workbench.evaluate(tokenizer, "prose.txt", metrics=True)
    short, long = (f"{expected.flag} {expected.bytes_per_token:.{n}f}".strip() for n in (2, 3))
    window = user.window

    assert expected.tokens == len(tokenizer.encode("".join(PROSE)).ids)
    assert expected.tokens == len(workbench.encode(tokenizer, "prose.txt").ids)
    assert (tokenizer.bytes_per_token, tokenizer.flag) == (expected.bytes_per_token, expected.flag)
    assert json.loads(run("evaluate out prose.txt --metrics --json")[1]) == asdict(expected)
    assert json.loads(run("evaluate out prose.txt --json")[1]).items() <= asdict(expected).items()
    assert long in printed
    assert long in run("list test.tokproj")[1]
    assert cells(window.panels["experiments"].table)[0][2] == short
    assert f": {short} training" in window.panels["plot"].plot.marker_text.toPlainText()
    window.panels["segmentation"].editor.setPlainText("".join(PROSE))
    user.wait(
        lambda: window.panels["segmentation"].figures["tokens"].text() == f"{expected.tokens:,}"
    )
    assert window.panels["segmentation"].figures["bytes per token"].text() == short
    documents = open_corpus_page(user, "Documents")
    assert f"{expected.tokens:,} tokens, {short} bytes per token" in documents.summary.text()
    assert measured_in_results(user) == expected
    user.menu("Vocabulary")
    user.settle()
    counts = (int(row[4].replace(",", "")) for row in cells(window.panels["vocabulary"].table))
    assert sum(counts) == expected.tokens


@pytest.mark.parametrize("algorithm", OPTIONS)
def test_on_held_out_text(user, run, algorithm):
    tokenizer, printed = train_everywhere(user, run, algorithm, "prose.txt", 0.2)
    long, share = (
        f"{tokenizer.flag} {tokenizer.bytes_per_token:.3f}".strip(),
        tokenizer.held_out_share,
    )

    panel = open_results(user)

    assert long in printed
    ((cell,),) = (row.values() for row in shown(user).values())
    assert cell.startswith("loses text" if tokenizer.flag == "†" else long)
    assert f"{share:.1%}" in printed
    assert f"held-out {share:.1%} of" in panel.note.text()


@pytest.mark.parametrize("algorithm", ["byte-bpe", "word"])
def test_on_a_language_of_a_parallel_text(user, run, algorithm, tmp_path):
    tokenizer, _ = train_everywhere(user, run, algorithm, "prose.txt", 0)
    window, folder = user.window, write_parallel(tmp_path / "set", TRANSLATIONS)
    expected = workbench.evaluate(tokenizer, texts=TRANSLATIONS["deu_Latn"], metrics=True)
    window.panels["corpora"].adder.add_parallel(folder)
    user.settle()

    assert measured_in_results(user, 1) == expected
    user.workspace.project.store("a", tokenizer)
    for arguments in ("out set", "a set --project test.tokproj"):
        taxed = json.loads(run(f"tax {arguments} --json")[1])["languages"]["deu_Latn"]
        assert asdict(expected).items() <= taxed.items()
    for arguments in ("out --parallel set", "a --parallel set --project test.tokproj"):
        german = json.loads(run(f"compare {arguments} --json")[1])["results"][1]
        assert (german["text"], german["tokens"]) == ("deu_Latn", expected.tokens)
