import regex

import workbench
from tests.analysis.test_duplicates import random_lines, thrice
from tests.gui.driver import cells
from tests.gui.panels.test_corpora import open_page
from tests.support import PROSE, invented_prose


def add(user, path, lines):
    path.write_bytes("".join(lines).encode())
    user.add(path)
    user.settle()


def test_the_concordance_takes_greps_options_and_sorts(trained):
    page, text = open_page(trained, "Concordance"), "".join(PROSE)

    def count_after(*boxes):
        for box in boxes:
            trained.press(box, page)
        trained.settle()
        return page.result.count

    trained.type(page.search, "th?e")
    assert count_after("Regex") == len(regex.findall("th?e", text))
    assert count_after("Ignore case", "Whole word") == len(regex.findall(r"(?i)\bth?e\b", text))
    page.order.setCurrentText("By right context")
    trained.settle()
    following = [regex.findall(r"\w+", row[4].lower()) for row in cells(page.table)]
    assert following == sorted(following)
    assert page.table.empty_text == ""
    trained.type(page.search, " the")
    assert count_after("Tokens") == trained.workspace.sized.encode(text).pieces.count("Ġthe")
    trained.type(page.search, "(")
    trained.press("Tokens", page)
    trained.settle()
    assert ("not a valid regular" in page.summary.text(), cells(page.table)) == (True, [])


def test_near_duplicates_are_pointed_out_listed_and_removed(user, tmp_path):
    lines = random_lines(1500, 100)
    add(user, tmp_path / "thrice.txt", thrice(lines))
    user.enter("vocab_size", "300")
    user.press("Train")
    user.settle()
    assert "flatters" in user.window.panels["size_bar"].caveat.text()

    page = open_page(user, "Duplicates")
    assert page.summary.text().startswith(
        "Of 4,500 lines, 0 repeat an earlier one exactly and 3,000"
    )
    assert cells(page.table)[0][:2] == ["2", f"[1] {lines[0][:66]}…"]
    user.press("Remove Duplicates")
    user.settle()

    assert [it.name for it in user.workspace.selected_corpora] == ["thrice without duplicates"]
    assert page.summary.text() == "None of the 1,500 lines is a duplicate."
    assert not user.button("Remove Duplicates").isEnabled()


def test_two_corpora_and_ngrams_equal_pythons_and_join_the_report(trained, prose_file, tmp_path):
    page = open_page(trained, "Compare")
    assert "Add a second corpus" in page.notes.text()
    add(trained, tmp_path / "other.txt", invented_prose(300, seed=1))
    tokenizer = trained.workspace.sized
    study = workbench.study(
        tmp_path / "other.txt", against=prose_file, ngrams=3, tokenizer=tokenizer
    )

    open_page(trained, "Compare")
    for view, table in zip(
        [*page.keywords, page.costs], [*study.contrast.keywords, study.contrast.costs], strict=True
    ):
        assert cells(view)[:2] == [table.texts(0), table.texts(1)]
    page = open_page(trained, "N-grams")
    page.length.setValue(3)
    page.unit.setCurrentText("tokens")
    trained.settle()
    assert cells(page.table)[0] == study.ngrams.texts(0)

    trained.press("Report…")
    trained.pick_file(tmp_path / "report.html")
    headings = regex.findall("<h2>(.*)</h2>", (tmp_path / "report.html").read_text("utf-8"))
    assert headings == ["Overview", "Charts", "Keywords", "Cost", "N-grams"]
