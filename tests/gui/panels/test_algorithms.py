import pytest
from PySide6.QtCore import Qt

import workbench
from tests.gui.driver import LEFT, cells
from tests.support import PROSE, train
from workbench.families.catalogue import ALGORITHMS, PRESETS
from workbench.families.settings import Settings
from workbench.project.planning import seed_texts

TEXT = "the cat's tanbelo"


def run(user, algorithm):
    user.choose("algorithm", ALGORITHMS[algorithm].label)
    user.press("Train")
    user.settle()
    user.type(user.window.panels["segmentation"].editor, TEXT)
    user.settle()
    return user.workspace.tokenizer


def shown_ids(user):
    return [int(token_id) for _, token_id in user.tokens]


def visible_options(user):
    form = user.window.panels["training"].form
    form.more.show()
    return {name for name, each in form.inputs.items() if each.widget.isVisible()}


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_step_finish_slide_keep_replay_reopen_and_export(user, launch, algorithm, tmp_path):
    size = 340 if algorithm == "unigram" else 400
    expected = train(
        ["".join(PROSE)], algorithm=algorithm, vocab_size=size, held_out=0.05, min_frequency=2
    )
    user.choose("algorithm", ALGORITHMS[algorithm].label)
    user.enter("vocab_size", str(size))
    user.type(user.window.panels["segmentation"].editor, TEXT)
    history = user.window.panels["history"].table

    user.menu("Step")
    # Unigram's first row is its seeds.
    user.wait(lambda: len(cells(history)) == 1 + (algorithm == "unigram"))
    user.press("Pause")
    user.settle()
    assert shown_ids(user) == expected.encode(TEXT).ids
    assert len(cells(history)) == len(expected.history.sizes)
    assert len(user.window.panels["plot"].plot.lines[1].getData()[0]) >= 15

    smaller = expected.at_size(expected.history.min_size + 11)
    user.slide_to(smaller.vocab_size)
    assert shown_ids(user) == smaller.encode(TEXT).ids
    assert user.window.panels["size_bar"].caveat.isVisible() == (algorithm == "unigram")
    user.press("Keep This Size")
    user.settle()
    assert cells(user.window.panels["experiments"].table)[1][2] != ""
    user.choose("pace", "100 a second")
    user.press("Play")
    user.wait(user.button("Play").isEnabled)
    assert user.size == smaller.vocab_size

    user.window.close()
    user = launch()
    user.press("Use These Settings")
    assert user.window.panels["training"].form.settings().as_json() == smaller.record.settings
    user.press("Export…")
    user.type(user.window.panels["experiments"].export_dialog.path, str(tmp_path / "out"))
    user.press("Export", user.window.panels["experiments"].export_dialog)
    user.settle()
    assert workbench.load(tmp_path / "out").encode(TEXT).ids == smaller.encode(TEXT).ids


def test_replay_takes_every_merge_although_dropped_pieces_repeat_sizes(user):
    user.choose("algorithm", "WordPiece")
    user.window.panels["training"].form.inputs["drop_used_up"].set(True)
    user.enter("vocab_size", "130")
    user.press("Train")
    user.settle()
    sizes = user.workspace.tokenizer.history.sizes.tolist()
    assert len(set(sizes[:20])) < 20
    user.window.state.commands["run/Play"].trigger()
    user.window.state.commands["run/Pause"].trigger()

    for step in range(1, 21):
        user.menu("Step")
        user.wait(lambda step=step: len(user.workspace.sized.merges) == step)
        assert user.size == sizes[step - 1]


def test_stopping_unigram_trims_it_to_the_target(user):
    user.choose("algorithm", "Unigram")
    user.enter("vocab_size", "320")
    user.menu("Step")
    user.wait(lambda: len(cells(user.window.panels["history"].table)) == 2)
    assert user.size > 320
    assert len(user.window.panels["history"].likelihood.canvas.lines[0].getData()[0]) == 2

    user.press("Stop")
    user.settle()

    assert user.experiments == [["prose, unigram", "320"]]
    assert user.size == 320


@pytest.mark.parametrize("preset", PRESETS)
def test_each_preset_gives_its_settings(user, preset):
    user.choose("algorithm", "Unigram")

    user.choose("preset", PRESETS[preset].label)

    form = user.window.panels["training"].form
    assert form.settings() == Settings.from_options(preset, vocab_size=400, held_out=0.05)
    assert form.inputs["preset"].get() == preset


def test_only_the_options_that_apply_are_shown(user):
    of_byte_bpe = visible_options(user)

    user.choose("algorithm", "WordPiece")
    assert visible_options(user) - of_byte_bpe == {"score", "drop_used_up", "character_coverage"}
    assert not user.window.panels["training"].form.advice.isVisible()
    user.choose("score", "Ratio")
    assert user.window.panels["training"].form.advice.isVisible()

    user.choose("algorithm", "Unigram")
    user.choose("pruning", "Below a cutoff")
    assert {"ties", "score", "prune_share"}.isdisjoint(visible_options(user))
    assert user.window.panels["training"].form.settings().cutoff == 1e-5
    user.choose("algorithm", "Characters")
    assert "split" not in visible_options(user)


def test_unigram_can_start_from_an_experiment(trained):
    seeds = seed_texts(trained.workspace.tokenizer)
    trained.choose("algorithm", "Unigram")
    trained.choose("seed_pieces", "Another tokenizer's tokens")
    trained.choose("seed_vocabulary", "prose, byte-bpe")

    trained.press("Train")

    trained.wait(lambda: len(trained.workspace.experiments) == 2)
    assert trained.workspace.tokenizer.record.settings["seed_vocabulary"] == list(seeds)


def test_other_splits_of_the_text(user):
    bar = user.window.panels["segmentation"].variations

    def ids_with(kind):
        bar.kind.setCurrentText(kind)
        user.settle()
        return shown_ids(user)

    tokenizer = run(user, "byte-bpe")
    assert ids_with("Longest match") == tokenizer.encode(TEXT, longest_match=True).ids
    assert ids_with("Dropout") == tokenizer.encode(TEXT, dropout=0.1, seed=0).ids
    user.press("Draw Again")
    assert ids_with("Dropout") == tokenizer.encode(TEXT, dropout=0.1, seed=1).ids

    tokenizer = run(user, "unigram")
    assert ids_with("Sampled") == tokenizer.encode(TEXT, alpha=0.2, seed=0).ids
    ids_with("Best splits")
    bar.rank.setCurrentIndex(2)
    third, probability = tokenizer.nbest(TEXT, 3)[2]
    assert ids_with("Best splits") == third.ids
    assert bar.rank.currentText() == f"No. 3: {100 * probability:.3g} %"


def test_clicking_a_word_or_a_merge_explains_it(user, qtbot):
    run(user, "byte-bpe")
    editor, why = user.window.panels["segmentation"].editor, user.window.panels["explanation"]
    cursor = editor.textCursor()
    cursor.setPosition(TEXT.index("at's"))
    editor.setFocus()

    qtbot.mouseClick(editor.viewport(), LEFT, pos=editor.cursorRect(cursor).center())
    user.settle()
    assert why.title.text() == "·cat"
    assert cells(why.tables[0])[-1][1] == "·cat"
    user.slide_to(256)
    assert len(cells(why.tables[0])) == 1

    user.click_row(user.window.panels["history"].table, 20)
    _, pair, token, count = cells(user.window.panels["history"].table)[20]
    assert cells(why.tables[0])[0] == [pair, count, "won"]
    assert cells(why.tables[1])[0] == [token, "21"]

    run(user, "unigram")
    user.click_row(user.window.panels["segmentation"].tokens, 0)
    user.settle()
    assert why.lattice.isVisible()
    assert [edge.text for edge in why.lattice.rows[0]] == ["·the"]


def test_the_vocabulary_can_be_sorted_searched_and_narrowed(trained, qtbot):
    view, tokenizer = trained.window.panels["vocabulary"], trained.workspace.tokenizer
    used = [token_id for line in PROSE for token_id in tokenizer.encode(line).ids]

    def listed():
        trained.settle()
        return cells(view.table)

    trained.menu("Vocabulary")
    assert [int(row[4].replace(",", "")) for row in listed()] == [used.count(n) for n in range(400)]
    assert view.lengths.canvas.lines[0].getData()[1].sum() == 400

    view.table.horizontalHeader().setSortIndicator(4, Qt.SortOrder.DescendingOrder)
    assert int(listed()[0][0]) == max(set(used), key=used.count)
    trained.press("Only unused")
    assert {int(row[0]) for row in listed()} == set(range(400)) - set(used)
    trained.press("Only unused")
    trained.type(view.search, " the")
    assert [row[1:4] + row[6:] for row in listed()] == [
        ["·the", "20 74 68 65", "ordinary", "Latin"]
    ]

    view.search.clear()
    trained.slide_to(300)
    assert len(listed()) == 300
