"""The window loads and saves the plan files of the command line, and its form follows the rows."""

import pytest
from PySide6.QtWidgets import QApplication

import workbench
from tests.support import TRANSLATIONS, invented_prose, write_parallel
from workbench.families.catalogue import OPTIONS
from workbench.families.options import Option

PLANS = {
    "plain": "prose.txt --preset gpt4 --vocab-size 330 --document line --held-out 0.1",
    "reading": "rows.csv --column answer --encoding windows-1252 --vocab-size 290",
    "sample": "prose.txt --document line --sample 5kB --seed 3 --algorithm bpe --vocab-size 120",
    "extension": "other.txt --extend base --add 20 --check-on prose.txt --min-frequency 3",
    "parity": "set --parity set --global-merges 2 --vocab-size 275 --min-frequency 1",
    "seeds": "other.txt --algorithm unigram --seed-from base --vocab-size 320",
}


def pieces(tokenizer):
    return tokenizer.pieces(range(tokenizer.vocab_size))


@pytest.fixture
def elsewhere(run, tokenizer, tmp_path, monkeypatch):
    """Writes what the plans name, and returns a function that moves to another folder."""
    (tmp_path / "other.txt").write_text("".join(invented_prose(150, seed=1)), encoding="utf-8")
    rows = "".join(f"why {n},café noir {n % 7}\n" for n in range(60))
    (tmp_path / "rows.csv").write_bytes(f"ask,answer\n{rows}".encode("windows-1252"))
    write_parallel(tmp_path / "set", TRANSLATIONS)
    workbench.export(tokenizer, tmp_path / "base")
    (tmp_path / "far" / "away").mkdir(parents=True)
    return lambda: monkeypatch.chdir(tmp_path / "far" / "away")


def load(user, path):
    user.menu("Load Plan…")
    user.pick_file(path)


def train(user):
    user.press("Train")
    user.settle()
    return pieces(user.workspace.tokenizer)


@pytest.mark.parametrize("name", PLANS)
def test_a_plan_gives_one_vocabulary_in_both_directions(name, trained, run, elsewhere, tmp_path):
    assert run(f"train {PLANS[name]} --save-config plans/a.toml -o out")[0] == 0
    expected = pieces(workbench.load(tmp_path / "out"))
    elsewhere()

    load(trained, tmp_path / "plans" / "a.toml")
    summary = trained.window.panels["training"].plans.summary
    assert summary.isVisible() == (name in ("extension", "parity"))
    assert train(trained) == train(trained) == expected
    trained.menu("Save Plan…")
    trained.pick_file(tmp_path / "b")

    project = str(trained.workspace.project.path)
    assert run("train --config ../../b.toml -o again --project", project)[0] == 0
    assert pieces(workbench.load("again")) == expected


def test_weights_are_selected_and_the_added_files_can_be_undone(user, elsewhere, tmp_path):
    sources = '[[sources]]\ncorpus = "prose"\n[[sources]]\nfiles = ["other.txt"]\nweight = 4'
    (tmp_path / "a.toml").write_text(f"vocab_size = 345\n{sources}")
    before = user.listing()

    load(user, tmp_path / "a.toml")

    selected = [(it.name, it.weight) for it in user.workspace.selected_corpora]
    assert selected == [("prose", 1), ("other", 4)]
    assert user.window.panels["training"].form.settings().vocab_size == 345
    user.menu("Undo Add “other”")
    user.settle()
    assert user.listing() == before


def test_a_loaded_extension_follows_the_form_until_it_is_dropped(user, elsewhere, tmp_path):
    (tmp_path / "a.toml").write_text('files = ["other.txt"]\nextend = "./base"\nadd = 5')
    load(user, tmp_path / "a.toml")
    user.enter("vocab_size", "410")
    assert train(user)[:400] == pieces(workbench.load(tmp_path / "base"))
    assert user.size == 410

    user.choose("split", "Default")
    user.press("Train")
    assert "An extension takes its pattern" in user.read_message()
    user.press("Sweep…")
    assert "extends “base”" in user.read_message()
    user.press("Drop")
    train(user)
    assert user.experiments[-1][0] == "other, byte-bpe"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('files = ["other.txt"]\nvocab_size = = 3', "line 2"),
        ('files = ["other.txt"]\nvocab_sise = 300', "no key “vocab_sise”"),
        ('files = ["other.txt"]\nvocab_size = 3', "key “vocab_size”"),
        ('[[sources]]\nfiles = ["other.txt"]\n[[sources]]\nfiles = ["rows.csv"]', "not utf-8"),
    ],
)
def test_a_bad_plan_names_its_fault_and_changes_nothing(text, cause, user, elsewhere, tmp_path):
    form, before = user.window.panels["training"].form, user.listing()
    settings = form.settings()
    (tmp_path / "a.toml").write_text(text)

    load(user, tmp_path / "a.toml")

    assert cause in user.read_message()
    assert (user.listing(), form.settings()) == (before, settings)


def test_a_refused_option_gets_the_focus_even_in_the_dialog(user):
    form = user.window.panels["training"].form
    user.choose("algorithm", "Unigram")
    user.enter("prune_share", "100")

    user.press("Train")

    assert "share to prune" in user.read_message()
    user.wait(lambda: QApplication.focusWidget() is form.inputs["prune_share"].widget)
    assert form.more.isVisible()


def test_a_new_row_appears_in_the_form(launch, monkeypatch):
    row = Option("depth", int, "How deep.", "Depth", 3, when={"lowercase": [True]}, place="main")
    monkeypatch.setitem(OPTIONS, "depth", row)
    inputs = launch().window.panels["training"].form.inputs
    assert not inputs["depth"].widget.isVisible()

    inputs["lowercase"].set(True)

    assert inputs["depth"].widget.isVisible()
    assert "How deep." in inputs["depth"].widget.toolTip()
