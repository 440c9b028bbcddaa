from tests.gui.driver import cells
from workbench.gui.widgets.theme import current_theme
from workbench.tokenizer.display import BETWEEN


def open_lesson(launch, title):
    user = launch()
    user.menu(title)
    user.settle()
    return user, user.window.panels["lesson"]


def winners(user, steps):
    """The top row of the table, before each of so many steps."""
    rows = []
    for _ in range(steps):
        rows.append(cells(user.window.panels["lesson"].candidates)[0][:-1])
        user.press("Next")
        user.settle()
    return rows


def corpus_now(lesson):
    return [[split.replace(BETWEEN, " "), times] for split, times in cells(lesson.words)]


def test_classic_bpe_gives_the_known_answer(launch):
    user, lesson = open_lesson(launch, "Classic BPE")
    assert cells(lesson.candidates)[1:3] == [["r + </w>", "9", "tied"], ["w + e", "8", ""]]

    assert winners(user, 6) == [
        ["e + r", "9"],
        ["er + </w>", "9"],
        ["l + o", "7"],
        ["lo + w", "7"],
        ["n + e", "6"],
        ["ne + w", "6"],
    ]
    assert corpus_now(lesson) == [
        ["low </w>", "5"],
        ["low e s t </w>", "2"],
        ["new er</w>", "6"],
        ["w i d er</w>", "3"],
    ]
    assert ["low + e", "2", ""] in cells(lesson.candidates)
    user.press("Back")
    user.settle()
    assert corpus_now(lesson)[2] == ["ne w er</w>", "6"]
    assert lesson.learned.text().split(": ")[1].split() == ["ne", "low", "lo", "er</w>", "er"]


def test_each_token_of_a_word_has_a_colour(launch):
    user, lesson = open_lesson(launch, "Classic BPE")

    def colours_of_first_word():
        image, y = lesson.words.viewport().grab().toImage(), lesson.words.rowHeight(0) // 2
        row = {image.pixelColor(x, y).name() for x in range(image.width())}
        return len(row & set(current_theme().tokens))

    assert colours_of_first_word() == len(["l", "o", "w", "</w>"])
    winners(user, 4)
    assert colours_of_first_word() == len(["low", "</w>"])


def test_byte_level_bpe_gives_the_known_answer(launch):
    user, lesson = open_lesson(launch, "Byte-level BPE")

    assert winners(user, 1) == [["a + t", "3"]]
    assert cells(lesson.candidates)[:2] == [["t + h", "2", "next"], ["h + e", "2", "tied"]]


def test_wordpiece_gives_the_known_answer(launch):
    user, lesson = open_lesson(launch, "WordPiece")

    assert winners(user, 1) == [["a + ##r", "1", "1 · 1", "1"]]
    assert "wins a tie of 4" in lesson.caption.text()
    assert [(row[0], row[-1]) for row in winners(user, 2)] == [
        ("t + ##h", "0.5"),
        ("s + ##i", "0.5"),
    ]


def test_unigram_removes_the_pieces_that_it_marks(launch):
    user, lesson = open_lesson(launch, "Unigram")

    assert [split for split, _ in corpus_now(lesson)[:3]] == ["·walk", "·walk ed", "·walk ing"]
    assert cells(lesson.candidates)[0][::3] == ["ed", "goes"]

    rounds = 0
    while user.button("Next").isEnabled():
        staying = {row[0] for row in cells(lesson.candidates) if row[-1] != "goes"}
        assert len(staying) < len(cells(lesson.candidates))
        winners(user, 1)
        assert {row[0] for row in cells(lesson.candidates)} == staying
        rounds += 1

    assert rounds >= 3


def test_words_characters_and_subwords_stand_side_by_side(launch):
    user, lesson = open_lesson(launch, "Words, Characters and Subwords")

    _, tokens, unknown, *rest = cells(lesson.candidates)

    words, characters, subwords = (int(cell.split()[0]) for cell in tokens)
    assert words < subwords < characters == len(rest) == len(lesson.sentence.text())
    assert unknown == ["1 unknown", "0 unknown", "0 unknown"]
    lesson.corpus.setPlainText("".join(map(chr, range(0x4E00, 0x4F00))))
    user.settle()
    assert cells(lesson.candidates)[0][1] == "257 in the vocabulary"


def test_a_corpus_of_one_s_own_typed_or_from_a_file(launch, tmp_path):
    user, lesson = open_lesson(launch, "Your Own Corpus")
    (tmp_path / "counts.txt").write_bytes(b"\xef\xbb\xbfhug 10\r\npug 5\r\n")

    user.type(lesson.corpus, "aa aa b")
    user.settle()
    assert corpus_now(lesson) == [["a a </w>", "2"], ["b </w>", "1"]]
    user.press("Word counts")
    user.settle()
    assert "not a word and its count" in lesson.caption.text()

    user.press("Open Text…")
    user.pick_file(tmp_path / "counts.txt")
    assert winners(user, 1) == [["u + g", "15"]]
