import pytest
from PySide6.QtCore import QPoint, Qt
from workbench.gui.panels.compare.panel import ComparedDialog
from workbench.gui.panels.languages.remedies import ExtendDialog, ParityDialog

import workbench
from tests.gui.driver import LEFT, cells
from tests.support import PROSE, TRANSLATIONS, train, write_parallel
from workbench.gui.widgets.dialogs import DetailsDialog


def open_page(user, view, title):
    user.window.docks.tabs.setCurrentWidget(view)
    titles = [view.pages.tabText(number) for number in range(view.pages.count())]
    view.pages.setCurrentIndex(titles.index(title))
    user.settle()


def compare_all(user):
    user.menu("Choose Tokenizers to Compare…")
    dialog = user.dialog(ComparedDialog)
    for row in range(dialog.list.count()):
        dialog.list.item(row).setCheckState(Qt.CheckState.Checked)
    user.press("Compare", dialog)
    user.settle()


def figures(user):
    return {
        name: values
        for name, *values in cells(user.window.panels["compare"].by_tab["Figures"].table)
    }


def premiums(user):
    chart = user.window.panels["languages"].premiums.chart
    return {
        name: [bars[at] for _, bars in chart.series] for at, name in enumerate(chart.categories)
    }


@pytest.fixture
def wordpiece():
    return train(PROSE[:3], algorithm="wordpiece", score="frequency", vocab_size=60)


@pytest.fixture
def two(trained, wordpiece):
    """A WordPiece that loses text is ticked beside the trained BPE."""
    trained.workspace.project.store("narrow", wordpiece)
    trained.workspace.refresh()
    trained.settle()
    compare_all(trained)
    return trained


@pytest.fixture
def folder(tmp_path):
    return write_parallel(tmp_path / "tiny", TRANSLATIONS)


@pytest.fixture
def languages(trained, folder):
    open_page(trained, trained.window.panels["languages"], "Premium")
    trained.press("Add Parallel Folder…")
    trained.pick_file(folder)
    return trained


def test_the_figures_are_on_held_out_text_and_follow_the_slider(two):
    open_page(two, two.window.panels["compare"], "Figures")
    tokenizer = two.workspace.tokenizer

    assert figures(two)["Bytes per token"][0] == f"{tokenizer.bytes_per_token:.3f}"
    assert figures(two)["Lossy"] == ["no", "yes"]
    assert figures(two)["Tokens"][1].startswith("†")
    assert "held-out 7.3% of “prose”" in two.window.panels["compare"].by_tab["Figures"].note.text()
    two.slide_to(300)
    assert figures(two)["Size"] == ["300", "60"]
    assert figures(two)["Bytes per token"][0] == f"{tokenizer.at_size(300).bytes_per_token:.3f}"


def test_the_curves_share_a_plot_and_a_lossy_one_is_marked(two):
    open_page(two, two.window.panels["compare"], "Curves")

    ours, lossy = two.window.panels["compare"].by_tab["Curves"].plot.chart.series
    assert (ours.x[0], ours.x[-1]) == (256, 400)
    assert ours.y[-1] == pytest.approx(two.workspace.tokenizer.bytes_per_token)
    assert (lossy.name, lossy.style) == ("narrow †", "dashed")


def test_each_segments_a_ready_text_and_ones_own(two, wordpiece):
    page = two.window.panels["compare"].by_tab["Texts"]
    open_page(two, two.window.panels["compare"], "Texts")

    page.ready.setCurrentText("Emoji")
    two.settle()
    assert all("🙂" in passage.editor.text() for passage in page.passages)
    two.type(page.editor, "the cat")
    two.settle()

    counts = [len(it.encode("the cat")) for it in (two.workspace.tokenizer, wordpiece)]
    assert [int(it.totals.text().split()[0]) for it in page.passages] == counts
    assert page.ready.currentIndex() == -1


def test_two_show_their_settings_tokens_and_words(two):
    view = two.window.panels["compare"]

    open_page(two, view, "Settings")
    assert ["Algorithm", "byte-bpe", "wordpiece"] in cells(view.by_tab["Settings"].table)
    assert "Lowercase" not in [row[0] for row in cells(view.by_tab["Settings"].table)]
    open_page(two, view, "Tokens")
    only_ours, shared, only_theirs = zip(*cells(view.by_tab["Tokens"].table), strict=True)
    assert ("·the" in shared, "[UNK]" in only_theirs, "⟨E0⟩" in only_ours) == (True, True, True)
    open_page(two, view, "Words")
    word, count, *_ = cells(view.by_tab["Words"].table)[0]
    assert "".join(PROSE).count(word) >= int(count) > 0


def test_deleting_what_is_compared_leaves_the_rest(two):
    open_page(two, two.window.panels["compare"], "Figures")

    two.menu("Delete", "Experiment")
    two.settle()
    assert figures(two)["Size"] == ["60"]
    two.menu("Delete", "Corpus")
    two.settle()

    assert figures(two) == {}
    assert "Add a corpus" in two.window.panels["compare"].by_tab["Figures"].note.text()


def test_measuring_can_be_stopped_and_taken_up_again(two):
    measurement = two.window.panels["compare"].by_tab["Figures"].measurement
    two.window.docks.tabs.setCurrentWidget(two.window.panels["compare"])

    measurement.status.stop_button.click()
    assert (figures(two), measurement.problem.text()) == ({}, "Measuring was stopped.")
    two.press("Measure again")
    two.settle()

    assert figures(two)["Size"] == ["400", "60"]


def test_the_first_launch_needs_only_training_to_show_the_languages(launch):
    user = launch(None)
    view = user.window.panels["languages"]
    open_page(user, view, "Premium")
    assert "press Train" in view.invitation.text()

    user.press("Train")
    user.settle()

    assert "Model-translated" in view.notice.text()
    assert "Model-translated" in view.premiums.chart.note
    assert len(premiums(user)) == 20
    assert premiums(user)["Burmese"][0].value > 5


def test_the_bars_are_sorted_and_follow_the_reference_and_the_slider(languages, folder):
    view = languages.window.panels["languages"]

    view.reference.setCurrentText("German")
    languages.slide_to(280)

    tax = workbench.tax(languages.workspace.sized, folder, reference="de")
    assert list(premiums(languages)) == ["Hindi", "German", "English"]
    expected = [it.premium for it in tax.languages.values()]
    assert [bar.value for (bar,) in premiums(languages).values()] == expected
    assert view.gini.text() == f"Gini coefficient {tax.gini:.3f}"
    assert view.contexts.chart.series[0][1][0].value == pytest.approx(100 / expected[0])
    open_page(languages, view, "By Size")
    hindi = view.by_size.chart.series[0]
    assert hindi.y[hindi.x.index(280)] == tax.languages["hin_Deva"].tokens


def test_a_lossy_language_has_a_warning_in_place_of_its_figure(languages, two):
    _, lossy = premiums(two)["Hindi"]

    assert (lossy.misleads, lossy.text) == (True, "lossy: 100.0% lost")
    assert "Gini †" in two.window.panels["languages"].premiums.chart.series[1][0]


def test_clicking_a_bar_explains_its_language(languages):
    view = languages.window.panels["languages"]
    assert view.detail.passages[0].editor.text() == TRANSLATIONS["hin_Deva"][0]
    assert "lacks its characters" in view.detail.cause.text()

    middle = QPoint(view.premiums.width() // 2, view.premiums.height() // 2)
    languages.qtbot.mouseClick(view.premiums.canvas.viewport(), LEFT, pos=middle)
    view.detail.line.setValue(2)
    languages.settle()

    texts = [passage.editor.text() for passage in view.detail.passages]
    assert texts == [TRANSLATIONS["deu_Latn"][1], TRANSLATIONS["eng_Latn"][1]]
    shares = [float(share.rstrip("%")) for _, share in cells(view.detail.breakdown)]
    assert sum(shares) == pytest.approx(100, abs=0.2)


def test_extending_from_the_view_shows_before_and_after(languages):
    base = languages.workspace.tokenizer

    languages.press("Extend…")
    dialog = languages.dialog(ExtendDialog)
    suggested = dialog.corpus.currentText(), dialog.check_on.currentText()
    dialog.add.setValue(12)
    languages.press("Extend", dialog)
    languages.settle()

    assert suggested == ("tiny/hin_Deva", "tiny/eng_Latn")
    before, after = premiums(languages)["Hindi"]
    assert after.value < before.value / 2
    assert "changes 0 of 3 lines" in languages.window.panels["size_bar"].caveat.text()
    assert "flatters" in languages.window.panels["languages"].note.text()
    detail = languages.window.panels["languages"].detail
    assert "trained on this very text" in detail.caveat.text()
    detail.language.setCurrentText("English")
    assert not detail.caveat.isVisible()
    assert [row[0] for row in cells(languages.window.panels["history"].table)][::11] == [
        "145",
        "156",
    ]
    languages.slide_to(400)
    assert languages.workspace.sized.merges == base.merges


def test_the_chosen_bar_stays_in_view_when_a_tokenizer_joins(two):
    view = two.window.panels["languages"]
    two.window.resize(1280, 720)
    two.window.state.compared.tick([])
    two.window.state.commands["add corpus/Add Demo Sentences"].trigger()
    open_page(two, view, "Premium")
    view.detail.language.setCurrentText("English")

    compare_all(two)

    canvas = view.premiums.canvas
    assert len(canvas.chart.series) == 2
    assert canvas.height() > view.height()
    in_view = canvas.viewport().visibleRegion
    two.wait(lambda: in_view().contains(QPoint(50, canvas.marked_height())))
    legend = canvas.key.mapToScene(canvas.key.rect().center()).toPoint()
    assert not in_view().contains(QPoint(50, 10))
    assert in_view().contains(legend)


def test_a_premium_that_a_dearer_reference_lowers_comes_with_a_warning(languages, folder):
    detail, whole = languages.window.panels["languages"].detail, languages.workspace.tokenizer
    assert not detail.caveat.isVisible()
    languages.workspace.project.store("whole", whole)
    languages.workspace.refresh()
    languages.settle()
    compare_all(languages)

    languages.slide_to(256)

    cheap, dear = (
        workbench.tax(it, folder).languages["eng_Latn"].tokens for it in (whole, whole.at_size(256))
    )
    assert f"English takes {dear:,}" in detail.subject.text()
    assert f"{dear / cheap - 1:.0%} more tokens than under “whole”" in detail.caveat.text()


def test_a_parity_run_is_live_and_its_history_names_the_languages(languages, folder):
    languages.choose("pace", "100 a second")
    languages.press("Parity…")
    dialog = languages.dialog(ParityDialog)
    dialog.vocab_size.setValue(280)

    languages.press("Train", dialog)
    languages.wait(lambda: 256 < languages.size < 280)
    languages.settle()

    assert (
        languages.workspace.tokenizer.merges
        == workbench.train(
            texts=dict(sorted(TRANSLATIONS.items())), parity=folder, vocab_size=280
        ).merges
    )
    assert cells(languages.window.panels["history"].table)[0][2] == "Hindi"
    assert premiums(languages)["Hindi"][1].value < 1.2
    languages.menu("Rerun")
    languages.settle()
    assert "The vocabulary is the same" in languages.window.remark.text()


def test_corpora_of_ones_own_are_each_given_a_language(languages):
    workspace = languages.workspace
    workspace.select_corpora([workspace.corpora[0], workspace.corpora[-1]])
    languages.press("Parity…")
    dialog = languages.dialog(ParityDialog)
    dialog.vocab_size.setValue(290)

    languages.press("Train", dialog)
    assert dialog.problem.text() == "Choose the language of “prose”."
    dialog.languages[0].setCurrentText("English")
    languages.press("Train", dialog)
    languages.settle()

    assert {row[2] for row in cells(languages.window.panels["history"].table)} == {
        "English",
        "Hindi",
    }


def test_what_cannot_be_extended_says_why(two):
    two.click_row(two.window.panels["experiments"].table, 1)
    two.settle()

    two.menu("Extend…")

    assert "only byte-level BPE" in two.read_message()


def test_a_set_is_one_row_that_unfolds_and_is_renamed_whole(languages):
    table = languages.window.panels["corpora"].table

    languages.click_row(table, 1)
    assert len(languages.workspace.selected_corpora) == 3
    languages.menu("Rename or Annotate…", "Corpus")
    languages.dialog(DetailsDialog).name.setText("small")
    languages.press("Save", languages.dialog(DetailsDialog))
    languages.settle()
    languages.menu("Fold or Unfold")

    assert [row[0] for row in cells(table)] == ["prose", "▾ small (3)", *sorted(TRANSLATIONS)]
    assert languages.window.panels["languages"].text.currentText() == "small"


def test_a_folder_that_is_not_aligned_is_reported(user, folder):
    (folder / "fra.txt").write_text("Une ligne.\n")

    user.menu("Add Parallel Folder…")
    user.pick_file(folder)

    assert "fra.txt has 1" in user.read_message()


def test_an_extension_remembers_its_bases_text_and_reports_on_a_kept_size(languages):
    languages.press("Extend…")
    languages.dialog(ExtendDialog).add.setValue(12)
    languages.press("Extend", languages.dialog(ExtendDialog))
    languages.settle()

    languages.slide_to(403)
    languages.press("Keep This Size")
    languages.settle()
    languages.window.state.compared.tick([])
    open_page(languages, languages.window.panels["compare"], "Figures")

    assert "by 3 tokens" in languages.window.panels["size_bar"].caveat.text()
    assert figures(languages)["Size"] == ["403"]
    assert (
        "held-out 7.3% of “prose”"
        in languages.window.panels["compare"].by_tab["Figures"].note.text()
    )
