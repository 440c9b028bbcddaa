"""One tokenizer on one text has one figure, in the window, the commands and Python."""

import json
from dataclasses import asdict

import pytest

import workbench
from tests.gui.driver import cells
from tests.gui.panels.test_comparing import figures, open_page
from tests.gui.panels.test_corpora import open_page as open_corpus_page
from tests.support import PROSE, TRANSLATIONS, write_parallel
from workbench.analysis.metrics.catalogue import METRICS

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


def shown_in_compare(measured):
    return {
        it.label: [it.text(getattr(measured, key), measured.flag)] for key, it in METRICS.items()
    }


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
    open_page(user, window.panels["compare"], "Figures")
    assert shown_in_compare(expected).items() <= figures(user).items()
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

    open_page(user, user.window.panels["compare"], "Figures")

    assert long in printed
    assert figures(user)["Bytes per token"] == [long]
    assert f"{share:.1%}" in printed
    assert f"held-out {share:.1%} of" in user.window.panels["compare"].by_tab["Figures"].note.text()


@pytest.mark.parametrize("algorithm", ["byte-bpe", "word"])
def test_on_a_language_of_a_parallel_text(user, run, algorithm, tmp_path):
    tokenizer, _ = train_everywhere(user, run, algorithm, "prose.txt", 0)
    window, folder = user.window, write_parallel(tmp_path / "set", TRANSLATIONS)
    expected = workbench.evaluate(tokenizer, texts=TRANSLATIONS["deu_Latn"], metrics=True)
    window.panels["corpora"].adder.add_parallel(folder)
    user.settle()

    open_page(user, window.panels["compare"], "Figures")
    window.panels["compare"].choose_corpus(user.workspace.project.corpus("set/deu_Latn").id)
    user.settle()

    assert shown_in_compare(expected).items() <= figures(user).items()
    user.workspace.project.store("a", tokenizer)
    for arguments in ("out set", "a set --project test.tokproj"):
        taxed = json.loads(run(f"tax {arguments} --json")[1])["languages"]["deu_Latn"]
        assert asdict(expected).items() <= taxed.items()
    open_page(user, window.panels["languages"], "Premium")
    (tax,) = window.panels["languages"].findings.taxes
    assert asdict(expected).items() <= asdict(tax.languages["deu_Latn"]).items()
