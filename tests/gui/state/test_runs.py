"""Runs are queued, paused, stepped, stopped and rescued."""

import threading
from threading import Event

from PySide6.QtCore import Qt, QTimer

import workbench
from tests.gui.driver import cells
from tests.gui.panels.test_training import step_to
from tests.support import PROSE, train
from workbench import Project
from workbench.analysis import warm_up
from workbench.families.settings import Settings
from workbench.gui.state import live_training
from workbench.gui.widgets.workers import job_of
from workbench.training.plan import sweep


def test_step_from_the_start_makes_one_merge_and_stop_keeps_it(user):
    step_to(user, 257)
    user.let_the_run_idle()
    assert len(cells(user.window.panels["history"].table)) == 1
    assert user.button("Pause").isChecked()

    user.press("Stop")
    user.settle()

    assert user.experiments == [["prose, byte-bpe", "257"]]
    assert "stopped at 257 of 400" in user.window.remark.text()
    stored = user.workspace.project.load("prose, byte-bpe")
    assert stored.merges == train(PROSE, vocab_size=257, held_out=0.05).merges


def test_closing_mid_run_keeps_what_was_learned(user):
    step_to(user, 260)

    user.window.close()

    (experiment,) = workbench.Project.open(user.workspace.project.path).experiments()
    assert experiment.vocab_size == 260


def test_opening_another_project_mid_run_saves_into_the_first(user, tmp_path):
    first = user.workspace.project
    step_to(user, 259)

    user.menu("New Project…")
    user.pick_file(tmp_path / "second")

    assert user.workspace.project.path.name == "second.tokproj"
    assert (user.experiments, user.tokens, cells(user.window.panels["history"].table)) == (
        [],
        [],
        [],
    )
    assert [experiment.vocab_size for experiment in first.experiments()] == [259]


def test_stop_cancels_a_run_that_waits_for_the_kernels(user, launch, monkeypatch):
    compiled = threading.Event()
    monkeypatch.setattr(warm_up, "warm_up", lambda _: iter([compiled.wait(60)]))
    user.window.close()
    user = launch(settle=False)
    user.wait(lambda: user.workspace.selected_corpora)

    user.press("Train")
    user.wait(lambda: "Waiting" in user.window.training_status.stage.text())
    user.press("Stop")

    assert user.button("Train").isEnabled()
    compiled.set()
    user.settle()
    assert user.experiments == user.workspace.project.experiments() == []


def test_the_size_stays_where_it_was_put_while_the_run_goes_on(user):
    step_to(user, 262)
    user.slide_to(258)

    user.press("Pause")
    user.settle()

    assert (user.size, user.workspace.tokenizer.vocab_size) == (258, 400)


def test_an_earlier_experiment_can_be_looked_at_mid_run(trained):
    step_to(trained, 258)

    trained.click_row(trained.window.panels["experiments"].table, 0)
    trained.settle()
    assert trained.size == 400
    trained.click_row(trained.window.panels["experiments"].table, 1)
    assert trained.size == 258


def test_play_replays_the_history_and_obeys_the_controls(trained):
    trained.choose("pace", "1 a second")
    trained.press("Play")
    trained.wait(lambda: trained.size >= 257)
    trained.press("Pause")
    paused_at = trained.size
    trained.menu("Step")
    trained.wait_for(
        trained.window.state.runs.findChild(
            QTimer, options=Qt.FindChildOption.FindDirectChildrenOnly
        ).timeout,
        6,
    )
    assert trained.size == paused_at + 1 < 300

    trained.choose("pace", "100 a second")
    trained.press("Pause")
    trained.wait(trained.button("Play").isEnabled)

    assert trained.size == 400
    assert len(trained.experiments) == 1


def test_a_run_that_cannot_be_saved_lasts_until_it_is_kept_elsewhere(user, tmp_path):
    step_to(user, 258)
    user.workspace.project.path.unlink()

    user.press("Stop")

    assert "The tokenizer is still here" in user.read_message()
    user.window.close()
    assert "quitting loses it" in user.read_message("Cancel")
    user.menu("New Project…")
    user.pick_file(tmp_path / "rescue")
    assert user.experiments == [["Not saved", "258"]]
    user.click_row(user.window.panels["experiments"].table, 0)
    user.press("Keep This Size")
    user.settle()
    assert user.experiments == [["prose, byte-bpe at 258", "258"]]


def test_reopening_the_project_mid_run_lists_the_run(user):
    step_to(user, 258)

    user.menu(str(user.workspace.project.path))
    user.wait(lambda: user.workspace.experiments)

    assert user.experiments == [["prose, byte-bpe", "258"]]


def test_a_run_that_comes_to_nothing_gives_way_to_what_was_shown(trained):
    is_paused = Event()
    # Otherwise the run, whose words are counted already, might take a step before the pause.
    trained.window.state.runs.worker.enqueue(job_of(is_paused.wait), bool)
    trained.window.state.commands["train/Train"].trigger()
    trained.window.state.commands["run/Pause"].trigger()
    is_paused.set()
    trained.wait(lambda: trained.size == 256)

    trained.press("Stop")
    trained.settle()

    assert (trained.size, len(trained.experiments)) == (400, 1)


def test_the_throttle_keeps_its_pace_and_forgets_a_pause(monkeypatch):
    now = 0.0
    monkeypatch.setattr(live_training.time, "monotonic", lambda: now)
    paced = live_training.Throttle(10)
    assert paced.take(99) == 1

    taken = 0
    for tick in range(1, 65):
        now = tick / 32 + 0.001
        taken += paced.take(99)
    assert taken == 20

    paced.set_paused(True)
    now += 60
    assert paced.take(99) == 0
    paced.set_paused(False)
    assert paced.take(99) == 1


def test_queued_runs_follow_in_order_and_can_be_taken_out(user):
    step_to(user, 258)
    for size in ("300", "310", "320"):
        user.enter("vocab_size", size)
        user.press("Queue")
    user.click_row(user.window.panels["experiments"].table, 2)
    user.menu("Delete", "Experiment")
    user.enter("vocab_size", "999")
    assert user.experiments[1:] == [["Queued: byte-bpe", "300"], ["Queued: byte-bpe", "320"]]

    user.press("Pause")
    user.settle()

    assert [size for _, size in user.experiments] == ["400", "300", "320"]
    assert (user.size, user.window.panels["training"].form.settings().vocab_size) == (320, 999)


def test_stop_ends_the_queue_too(user):
    step_to(user, 258)
    user.press("Queue")

    user.press("Stop")
    user.settle()

    assert user.experiments == [["prose, byte-bpe", "258"]]


def test_a_run_that_cannot_be_saved_is_saved_elsewhere(user, tmp_path):
    step_to(user, 258)
    corpus = user.workspace.corpora[0]
    user.workspace.project.path.unlink()
    user.press("Stop")
    user.read_message()

    user.menu("Save Elsewhere…")
    user.pick_file(tmp_path / "spare")

    (saved,) = Project.open(tmp_path / "spare.tokproj").experiments()
    assert (saved.vocab_size, saved.sources[0].sha256) == (258, corpus.sha256)
    assert user.window.state.runs.unsaved == []


def test_quitting_asks_first_if_the_run_then_cannot_be_saved(user):
    step_to(user, 258)
    user.workspace.project.path.unlink()

    user.window.close()

    assert "quitting loses it" in user.read_message("Cancel")
    assert "The tokenizer is still here" in user.read_message()
    assert (user.window.isVisible(), user.experiments) == (True, [["Not saved", "258"]])


def test_every_size_of_a_sweep_is_saved_elsewhere(user, tmp_path):
    workspace = user.workspace
    user.window.state.runs.enqueue(
        sweep(workspace.corpora, Settings.from_options(), ["byte-bpe"], [300, 320])
    )
    user.window.state.commands["run/Step"].trigger()
    user.wait(lambda: workspace.sized)
    workspace.project.path.unlink()
    user.press("Pause")
    user.read_message()

    user.menu("Save Elsewhere…")
    user.pick_file(tmp_path / "spare")

    saved = Project.open(tmp_path / "spare.tokproj").experiments()
    assert [it.name for it in saved] == ["prose, byte-bpe at 300", "prose, byte-bpe at 320"]
