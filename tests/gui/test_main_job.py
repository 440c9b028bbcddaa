import tokenizers
from PySide6.QtCore import QPoint, Qt

import workbench
from tests.gui.driver import LEFT, cells
from tests.support import PROSE
from workbench.tokenizer.tokens import readable

TEXT = "the cat's and the 1984"


def expected_tokens(tokenizer):
    ids = tokenizer.encode(TEXT).ids
    return [[readable(tokenizer.decode_bytes([each])), str(each)] for each in ids]


def test_import_train_pause_step_slide_close_reopen_export(launch, qtbot, prose_file, tmp_path):
    expected = workbench.train(texts=PROSE, vocab_size=400, held_out=0.05)
    user = launch()
    window = user.window

    user.menu("Add Files…")
    user.pick_file(prose_file)
    user.import_now()
    user.settle()
    assert cells(window.panels["corpora"].table) == [
        ["prose", f"{prose_file.stat().st_size / 1000:.1f} kB"]
    ]
    assert window.panels["corpora"].preview.toPlainText().startswith(PROSE[0])
    prose_file.unlink()

    user.type(window.panels["segmentation"].editor, TEXT)
    user.enter("vocab_size", "400")
    user.choose("pace", "10 a second")
    user.shortcut(Qt.Key.Key_F5)
    user.wait(lambda: user.size >= 259)
    user.press("Pause")
    user.wait(lambda: window.training_status.stage.text() == "Paused")
    paused_at = user.size
    user.let_the_run_idle()
    assert user.size == paused_at < 400
    assert len(cells(window.panels["history"].table)) == paused_at - 256
    assert user.tokens == expected_tokens(expected.at_size(paused_at))

    user.menu("Step")
    user.wait(lambda: user.size > paused_at)
    user.let_the_run_idle()
    assert user.size == paused_at + 1

    user.choose("pace", "Full speed")
    user.press("Pause")
    user.settle()
    assert user.experiments == [["prose, byte-bpe", "400"]]
    assert user.tokens == expected_tokens(expected)
    history = cells(window.panels["history"].table)
    assert [row[3] for row in history] == [f"{n:,}" for n in expected.record.steps["count"]]
    curves = [line.getData()[1].tolist() for line in window.panels["plot"].plot.lines]

    slider = window.panels["size_bar"].slider
    handle = QPoint(slider.width() - 8, slider.height() // 2)
    qtbot.mousePress(slider, LEFT, pos=handle)
    qtbot.mouseMove(slider, slider.rect().center())
    qtbot.mouseRelease(slider, LEFT, pos=slider.rect().center())
    user.settle()
    assert abs(user.size - (256 * 400) ** 0.5) < 3
    assert user.tokens == expected_tokens(expected.at_size(user.size))
    assert round(10 ** window.panels["plot"].plot.marker.value()) == user.size

    window.close()
    user = launch(None)
    window = user.window
    assert user.experiments == [["prose, byte-bpe", "400"]]
    assert cells(window.panels["history"].table) == history
    assert [line.getData()[1].tolist() for line in window.panels["plot"].plot.lines] == curves
    user.press("Use These Settings")
    assert window.panels["training"].form.settings().as_json() == expected.record.settings

    user.slide_to(333)
    user.press("Export…")
    dialog = window.panels["experiments"].export_dialog
    user.type(dialog.path, str(tmp_path / "out"))
    user.press("Export", dialog)
    user.settle()
    assert "identical on" in dialog.outcome.text()
    theirs = tokenizers.Tokenizer.from_file(str(tmp_path / "out" / "tokenizer.json"))
    assert theirs.get_vocab_size() == 333
    assert theirs.encode(TEXT).ids == expected.at_size(333).encode(TEXT).ids


def test_first_launch_trains_on_the_sample_even_if_f5_comes_at_once(launch):
    user = launch(None, settle=False)

    user.shortcut(Qt.Key.Key_F5)

    user.wait(lambda: user.workspace.experiments)
    user.settle()
    listed = [row[0] for row in cells(user.window.panels["corpora"].table)]
    assert listed == ["Python docs", "Python source", "▸ Demo sentences (20)"]
    assert user.experiments[0][0] == "Python docs, byte-bpe"
    assert user.window.panels["segmentation"].figures["round trip"].text() == "Exact"
