"""The import dialog on files as people have them."""

import shutil

import pytest

from tests.cli.test_rows import as_jsonl
from tests.corpus.test_folders import CHECKOUT, SAVED, SOURCES, write
from tests.gui.driver import cells
from tests.gui.panels.test_corpora import names, previewed, tick
from tests.support import TRANSLATIONS
from workbench.gui.panels.corpora.import_dialog import ImportDialog


@pytest.mark.parametrize(
    ("name", "kind", "start"),
    [
        *((f"story.{it}", it.upper(), "The keeper’s") for it in ("docx", "pdf", "epub", "html")),
        ("reviews.xlsx", "XLSX", "Warm, dry"),
        ("dataset", "Arrow", "First row."),
    ],
)
def test_each_kind_is_previewed_and_imported_with_no_choice(user, name, kind, start):
    user.drop(SAVED / name)
    dialog = user.dialog(ImportDialog)

    assert previewed(user, dialog)[0].startswith(start)
    assert f"read as {kind}" in dialog.summary.text()
    user.import_now()
    user.settle()
    assert names(user) == ["prose", name.partition(".")[0]]


@pytest.mark.parametrize("packing", [None, "zip", "gztar"])
def test_what_is_passed_over_is_listed_with_its_reason(user, tmp_path, packing):
    path = write(tmp_path / "tool", CHECKOUT | {"id_rsa": "x"})
    if packing:
        path = tmp_path / shutil.make_archive(tmp_path / "tool", packing, path)
    user.drop(path)
    dialog = user.dialog(ImportDialog)

    assert len(previewed(user, dialog)) == len(cells(dialog.preview.read)) == len(SOURCES)
    skipped = dict(cells(dialog.preview.skipped))
    assert skipped["id_rsa"] == "as a likely secret"
    assert skipped["build/"] == "by .gitignore"
    assert dialog.preview.tabText(2) == f"Skipped ({len(skipped)})"
    user.type(dialog.inputs["exclude"].widget, "src")
    assert len(previewed(user, dialog)) == 4
    user.import_now()
    user.settle()
    assert user.workspace.selected_corpora[0].documents == 4


def test_several_columns_can_be_ticked(user, tmp_path):
    write(tmp_path, {"rows.jsonl.1": as_jsonl([{"ask": "Why?", "topic": "x", "answer": "So."}])})
    user.drop(tmp_path / "rows.jsonl.1")
    dialog = user.dialog(ImportDialog)
    previewed(user, dialog)

    tick(dialog, "ask")
    tick(dialog, "answer")

    assert previewed(user, dialog) == ["Why?", "So."]


def test_a_table_of_word_counts_can_be_trained_on(user, tmp_path):
    write(tmp_path, {"counts.csv": "word;count\nthe;50\ncat;20\n"})
    user.drop(tmp_path / "counts.csv")
    user.press("Word counts", user.dialog(ImportDialog))
    user.import_now()
    user.settle()

    user.window.panels["training"].form.inputs["word_counts"].set(True)
    user.enter("vocab_size", "262")
    user.press("Train")
    user.settle()

    assert user.workspace.tokenizer.encode(" the cat").pieces == ["Ġthe", "Ġcat"]


def test_parallel_text_may_be_a_table(user, tmp_path):
    rows = [TRANSLATIONS, *zip(*TRANSLATIONS.values(), strict=True)]
    write(tmp_path, {"set.tsv": "".join("\t".join(row) + "\n" for row in rows)})

    user.menu("Add Parallel Table…")
    user.pick_file(tmp_path / "set.tsv")

    assert "“set” has 3 lines in 3 languages" in user.window.remark.text()


def test_parallel_text_that_needs_a_column_asks_for_it(user, tmp_path):
    for language, lines in TRANSLATIONS.items():
        rows = as_jsonl({"sentence": line, "topic": "cats"} for line in lines)
        write(tmp_path, {f"set/{language}.jsonl": rows})
    user.menu("Add Parallel Folder…")
    user.pick_file(tmp_path / "set")
    dialog = user.dialog(ImportDialog)
    previewed(user, dialog)

    tick(dialog, "sentence")

    assert "eng_Latn: the cat of the house" in previewed(user, dialog)
    user.import_now()
    user.settle()
    assert "“set” has 3 lines in 3 languages" in user.window.remark.text()


def test_a_list_of_special_tokens_on_one_line_is_refused(user):
    user.window.panels["training"].form.inputs["special_tokens"].set(["<s>, </s>"])

    with pytest.raises(ValueError, match="each on its own line"):
        user.window.panels["training"].form.settings()
