import json

import pytest
import sentencepiece
import tokenizers

import workbench
from tests.gui.driver import cells
from tests.gui.panels.test_corpora import open_page
from tests.support import PROSE, data_path, hub_file, train
from workbench.gui.panels.experiments.import_dialog import TokenizerImportDialog
from workbench.project import separate_process

TEXT = "The unbelievable 😀 zebra's café, 猫"


def import_tokenizer(user, source):
    user.menu("Import a Tokenizer…")
    dialog = user.dialog(TokenizerImportDialog)
    dialog.source.setText(str(source))
    user.press("Import", dialog)
    user.settle()


def show(user, text):
    user.window.panels["segmentation"].editor.setPlainText(text)
    user.settle()
    return [int(token_id) for _, token_id in user.tokens]


def with_a_step_that_we_lack(tokenizer, folder):
    """Return the tokenizer's tokenizer.json with a step that only the library can run."""
    workbench.export(tokenizer, folder / "plain")
    document = json.loads((folder / "plain" / "tokenizer.json").read_bytes())
    steps = [{"type": "UnicodeScripts"}, *document["pre_tokenizer"]["pretokenizers"]]
    scripts = {"type": "Sequence", "pretokenizers": steps}
    return document | {"pre_tokenizer": scripts}


def enabled(box):
    return [box.itemData(at) for at in range(box.count()) if box.model().item(at).isEnabled()]


def test_an_import_of_our_own_has_every_feature(user, tokenizer, tmp_path, launch):
    workbench.export(tokenizer, tmp_path / "mine", "tiktoken")
    import_tokenizer(user, tmp_path / "mine")
    (tmp_path / "mine").unlink()
    user.window.close()
    user = launch()

    user.slide_to(300)

    smaller = tokenizer.at_size(300)
    assert show(user, TEXT) == smaller.encode(TEXT).ids
    assert len(cells(user.window.panels["history"].table)) == len(tokenizer.merges)
    ratio = workbench.evaluate(smaller, texts=PROSE).bytes_per_token
    assert user.window.panels["plot"].plot.marker_text.toPlainText() == f"Size 300: {ratio:.2f}"
    user.workspace.word_chosen.emit(PROSE[0], 1)
    user.settle()
    assert cells(user.window.panels["explanation"].tables[0])
    user.press("Keep This Size")
    user.settle()
    assert user.experiments == [["mine", "400"], ["mine at 300", "300"]]


def test_what_a_library_runs_is_shown_and_the_rest_greyed_out(user, tokenizer, tmp_path):
    document = with_a_step_that_we_lack(tokenizer, tmp_path)
    (tmp_path / "tokenizer.json").write_text(json.dumps(document))
    theirs, window = tokenizers.Tokenizer.from_str(json.dumps(document)), user.window
    ids = [token for text in PROSE for token in theirs.encode(text).ids]

    user.drop(tmp_path / "tokenizer.json")
    user.press("Import", user.dialog(TokenizerImportDialog))
    user.settle()

    assert show(user, TEXT) == theirs.encode(TEXT).ids
    assert "UnicodeScripts" in window.remark.text()
    assert not window.panels["size_bar"].slider.isEnabled()
    assert not window.state.commands["run/Play"].isEnabled()
    assert "tokenizers library runs" in window.panels["size_bar"].caveat.text()
    assert (
        f"{len(''.join(PROSE).encode()) / len(ids):.2f} bytes"
        in window.panels["plot"].source.notice
    )
    assert len(cells(window.panels["history"].table)) == len(tokenizer.merges)
    user.click_row(window.panels["history"].table, 0)
    assert window.panels["explanation"].title.text().startswith("Merge 1")
    user.menu("Vocabulary")
    user.settle()
    assert cells(window.panels["vocabulary"].table)[260][4] == f"{ids.count(260):,}"
    assert (
        open_page(user, "Documents").editor.segmentation.ids.tolist()
        == theirs.encode("".join(PROSE)).ids
    )
    user.press("Export…")
    assert enabled(window.panels["experiments"].export_dialog.format) == ["huggingface", "csv"]
    window.panels["experiments"].export_dialog.reject()


def test_the_import_dialog_asks_for_what_the_files_lack(user, tmp_path):
    ours = train(PROSE, vocab_size=300)
    workbench.export(ours, tmp_path / "files", "gpt2")

    import_tokenizer(user, tmp_path / "files")
    dialog = user.dialog(TokenizerImportDialog)
    assert ("do not name their pre-tokenizer" in dialog.problem.text(), user.experiments) == (
        True,
        [],
    )
    dialog.inputs["split"].widget.setCurrentText("Default")
    user.press("Import", dialog)
    user.settle()

    assert show(user, PROSE[0]) == ours.encode(PROSE[0]).ids


def test_export_with_roles_and_in_another_format(user, tmp_path):
    user.choose("preset", "Llama 2 style")
    user.press("Train")
    user.settle()
    user.press("Export…")
    dialog = user.window.panels["experiments"].export_dialog
    assert enabled(dialog.format) == ["huggingface", "sentencepiece", "gguf", "csv"]
    user.type(dialog.path, str(tmp_path / "out"))
    assert dialog.roles.added["start"].isChecked()
    dialog.roles.added["end"].click()
    user.press("Export", dialog)
    user.settle()

    dialog.format.setCurrentText("SentencePiece")
    user.press("Export", dialog)
    user.settle()

    expected = user.workspace.sized.encode(TEXT).ids
    hugging = tokenizers.Tokenizer.from_file(str(tmp_path / "out" / "tokenizer.json"))
    assert hugging.encode(TEXT).ids == [1, *expected, 2]
    model = sentencepiece.SentencePieceProcessor(model_file=str(tmp_path / "out.model"))
    assert model.encode(TEXT) == expected
    assert "sentencepiece: identical on" in dialog.outcome.text()
    assert "out.model" in dialog.usage.toPlainText()
    dialog.reject()


@pytest.mark.parametrize(
    "source",
    [
        *("openai-community/gpt2", "google-bert/bert-base-uncased", "google-t5/t5-small"),
        *("FacebookAI/xlm-roberta-base", "reference/tiktoken/cl100k_base.tiktoken"),
        *(f"reference/sentencepiece/{name}.model" for name in ("test_model", "test_ja_model")),
    ],
)
def test_published_tokenizers_are_highlighted_word_for_word(source, user):
    if source.startswith("reference"):
        source = data_path(source)
    else:
        hub_file(source)
    import_tokenizer(user, source)
    text = "😀 the café, the end"

    assert show(user, text) == workbench.load(source).encode(text).ids
    marked = [
        it.cursor.selectedText()
        for it in user.window.panels["segmentation"].editor.extraSelections()
    ]
    assert "".join(marked).replace(" ", "") == text.replace(" ", "")
    assert "," in marked


@pytest.mark.parametrize("largest_near", [separate_process.LARGEST_IN_PROCESS, 0])
def test_an_export_asks_before_it_removes_files_and_if_it_differs(
    largest_near, user, tokenizer, tmp_path, monkeypatch
):
    monkeypatch.setattr(separate_process, "LARGEST_IN_PROCESS", largest_near)
    inexact = train(PROSE, algorithm="unigram", byte_fallback=False, vocab_size=100)
    workbench.export(inexact, tmp_path / "inexact")
    stale = workbench.export(tokenizer, tmp_path / "out").files
    import_tokenizer(user, tmp_path / "inexact")
    user.press("Export…")
    dialog = user.window.panels["experiments"].export_dialog
    dialog.format.setCurrentText("SentencePiece")
    user.type(dialog.path, str(tmp_path / "out"))

    for answer in ("Cancel", "Export Anyway"):
        assert set((tmp_path / "out").iterdir()) == set(stale)
        user.press("Export", dialog)
        assert f"remove {stale[0]} and {stale[1]}?" in user.read_message("Replace")
        user.settle()
        assert "Nothing was exported" in dialog.outcome.text()
        assert "Without byte fallback" in user.read_message(answer)
        user.settle()

    assert {file.suffix for file in (tmp_path / "out").iterdir()} == {".model", ".vocab"}
    assert dialog.outcome.text().startswith("⚠ The files are written, but")
    assert "Removed another tokenizer's" in dialog.outcome.text()
    dialog.reject()
