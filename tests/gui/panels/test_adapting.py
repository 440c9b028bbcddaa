import numpy as np
import pytest

import workbench
from tests.analysis.test_audit import ADDRESS
from tests.gui.driver import cells
from tests.support import PROSE, invented_prose
from workbench.gui.panels.adapting.dialogs import EditDialog, ExtendDialog, TrimDialog
from workbench.gui.panels.corpora.mix_dialog import MixDialog
from workbench.gui.panels.experiments.export_dialog import ExportDialog
from workbench.gui.panels.experiments.tokenize_dialog import TokenizeDialog
from workbench.tokenizer.display import BETWEEN


def add(user, tmp_path, name, lines):
    (tmp_path / f"{name}.txt").write_bytes("".join(lines).encode())
    user.add(tmp_path / f"{name}.txt")
    user.settle()


def submit(user, dialog):
    dialog.submit_button.click()
    user.settle()


def rows(table):
    return [[cell.replace(BETWEEN, "|") for cell in row] for row in cells(table)]


def test_a_mix_by_shares_trains_for_a_language_model(user, tmp_path):
    add(user, tmp_path, "other", invented_prose(4000, seed=3))
    user.workspace.select_corpora(user.workspace.corpora)
    user.menu("Mix…")
    dialog = user.dialog(MixDialog)
    dialog.shares[0].setValue(60)
    submit(user, dialog)
    assert "add up to 110.0%" in dialog.problem.text()
    dialog.shares[1].setValue(40)
    submit(user, dialog)

    user.choose("preset", "Language model")
    user.menu("More Options…")
    form = user.window.panels["training"].form
    user.press("Preview", form.more)
    assert "<|im_start|>user\nWhat is a token?<|im_end|>" in user.read_message()
    form.more.close()
    user.press("Train")
    user.settle()

    sizes = [it.bytes for it in user.workspace.selection.corpora]
    assert sizes[0] / sum(sizes) == pytest.approx(0.6, abs=0.01)
    assert f"The shares reached are {sizes[0] / sum(sizes):.1%}" in user.window.remark.text()
    assert user.workspace.tokenizer.vocab_size == 512
    assert form.inputs["preset"].get() == "llm"


def test_an_edit_asks_before_stranding_and_is_shown_beside_its_parent(trained):
    user, panel, parent = trained, trained.window.panels["adapt"], trained.workspace.selection
    user.menu("Edit Tokens…")
    dialog = user.dialog(EditDialog)
    dialog.inputs["remove"].widget.setPlainText("Ġt")
    dialog.inputs["add_special"].widget.setPlainText("<|a b|>")
    submit(user, dialog)

    assert "would strand" in user.read_message("Edit Anyway")
    user.settle()
    user.workspace.set_details(parent, "renamed", "")
    user.settle()
    panel.typed.setText("of the")
    user.settle()

    assert panel.isVisible()
    assert user.workspace.selection.parent == "renamed"
    assert rows(panel.splits) == [["·the", "·|t|he"]]
    assert [row[::2] for row in rows(panel.tokens)[:2]] == [["Added", "<|a·b|>"], ["Removed", "·t"]]

    user.menu("Edit Tokens…")
    (dialog := user.dialog(EditDialog)).rename.widget.setPlainText("<|a b|> -> </s>")
    submit(user, dialog)
    assert [row[::3] for row in rows(panel.tokens)] == [["Renamed", "<|a·b|>"]]
    assert user.workspace.tokenizer.spec.roles.end == "</s>"


def test_a_trim_is_as_in_python_and_can_be_undone(trained):
    user, base = trained, trained.workspace.tokenizer.at_size(380)
    user.slide_to(380)
    user.menu("Trim…")
    dialog = user.dialog(TrimDialog)
    user.type(dialog.vocab_size.widget, "900")
    submit(user, dialog)
    assert "has 380 tokens" in dialog.problem.text()
    user.type(dialog.vocab_size.widget, "300")
    submit(user, dialog)

    expected = workbench.trim(base, texts=["".join(PROSE)], vocab_size=300)
    assert user.workspace.tokenizer.id_map.sources == expected.id_map.sources
    assert len(rows(user.window.panels["adapt"].tokens)) == 80
    user.window.state.commands["undo/Undo"].trigger()
    user.settle()
    assert len(user.experiments) == 1


@pytest.mark.parametrize("algorithm", ["wordpiece", "unigram", "word"])
def test_every_family_is_extended_and_follows_the_slider(algorithm, user, tmp_path):
    user.window.panels["training"].form.inputs["algorithm"].set(algorithm)
    user.press("Train")
    user.settle()
    old_size, panel = user.size, user.window.panels["adapt"]
    add(user, tmp_path, "other", invented_prose(400, seed=3))
    user.menu("Extend…")
    (dialog := user.dialog(ExtendDialog)).add.setValue(30)
    submit(user, dialog)

    assert [row[:2] for row in rows(panel.tokens)] == [
        ["Added", str(old_size + it)] for it in range(30)
    ]
    assert rows(panel.splits)
    user.slide_to(old_size + 20)
    assert len(rows(panel.tokens)) == 20
    user.menu("Train", "View")
    user.settle()


@pytest.fixture
def leaky(user, tmp_path):
    add(user, tmp_path, "mail", [*PROSE, *[f"Write to {ADDRESS} today.\n"] * 40])
    user.enter("vocab_size", "500")
    user.press("Train")
    user.settle()
    return user


def test_the_audit_finds_an_address_and_mends_it(leaky):
    user, panel = leaky, leaky.window.panels["audit"]
    user.menu("Audit")
    user.settle()

    assert rows(panel.findings)[-1][:2] == ["Secrets", "1"]
    assert {row[2] for row in rows(panel.tokens)} == {f"the address “{ADDRESS}”"}
    user.press("Remove These…")
    submit(user, user.dialog(EditDialog))
    if user.open_messages():
        user.read_message("Edit Anyway")
        user.settle()

    assert user.workspace.selection.name.endswith(", edited")
    assert not any("vortex" in it for it in user.workspace.sized.pieces(range(user.size)))


@pytest.mark.parametrize("answer", ["Remove Them", "Export Anyway", "Cancel"])
def test_an_export_asks_before_it_writes_a_secret(answer, leaky, tmp_path):
    leaky.menu("Export…")
    (dialog := leaky.dialog(ExportDialog)).path.setText("out")
    submit(leaky, dialog)

    assert ADDRESS in leaky.read_message(answer)
    leaky.settle()

    written = [it.read_text("utf-8") for it in tmp_path.glob("**/out/tokenizer.json")]
    assert ["vortex" in it for it in written] == {
        "Remove Them": [False],
        "Export Anyway": [True],
        "Cancel": [],
    }[answer]


def test_a_corpus_is_tokenized(trained, tmp_path):
    trained.menu("Tokenize a Corpus…")
    dialog = trained.dialog(TokenizeDialog)
    dialog.path.setText(str(tmp_path / "ids.npy"))
    submit(trained, dialog)
    trained.type(dialog.inputs["end_token"].widget, "!")
    submit(trained, dialog)
    trained.read_message("Replace")
    trained.settle()

    assert np.load(tmp_path / "ids.npy").tolist() == [
        *trained.workspace.sized.encode("".join(PROSE)).ids,
        0,
    ]
    assert "of 1 document as uint16" in dialog.outcome.text()


def test_what_its_library_runs_says_why_it_cannot_be_adapted(trained, tmp_path):
    (path,) = workbench.export(trained.workspace.sized, tmp_path / "odd").files[:1]
    unknown = '"pretokenizers": [{"type": "UnicodeScripts"}, '
    path.write_text(path.read_text("utf-8").replace('"pretokenizers": [', unknown), "utf-8")
    odd = trained.workspace.project.store("odd", workbench.load(path))
    trained.workspace.refresh()
    trained.settle()
    trained.workspace.select(odd)
    trained.settle()

    for command in ("Extend…", "Trim…", "Edit Tokens…"):
        trained.menu(command)
        assert "UnicodeScripts" in trained.read_message()
    trained.menu("Audit")
    trained.settle()
    assert len(rows(trained.window.panels["audit"].findings)) == 7
