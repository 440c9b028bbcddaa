from tests.gui.driver import cells
from workbench.gui.widgets.theme import current_theme


def open_lesson(user, title):
    user.menu(title)
    user.settle()
    return user.window.panels["lesson"]


def winners(user, steps):
    """The top row of the table, before each of so many steps."""
    rows = []
    for _ in range(steps):
        rows.append(cells(user.window.panels["lesson"].candidates)[0][:-1])
        user.press("Next")
        user.settle()
    return rows


def corpus_now(lesson):
    return [[*row] for row in lesson.words.words.table().rows]


def test_classic_bpe_gives_the_known_answer(user):
    lesson = open_lesson(user, "Classic BPE")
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
        ["low </w>", "×5"],
        ["low e s t </w>", "×2"],
        ["new er</w>", "×6"],
        ["w i d er</w>", "×3"],
    ]
    assert ["low + e", "2", ""] in cells(lesson.candidates)
    user.press("Back")
    user.settle()
    assert corpus_now(lesson)[2] == ["ne w er</w>", "×6"]
    assert lesson.learned.text().split(": ")[1].split() == ["ne", "low", "lo", "er</w>", "er"]


def test_the_winning_pair_lights_up_in_the_words(user):
    lesson = open_lesson(user, "Classic BPE")

    def lit():
        image, view = lesson.words.viewport().grab().toImage(), lesson.words
        colours = (
            image.pixelColor(int(it.area.center().x()), int(it.area.top()) + 2) for it in view.tiles
        )
        return [
            it.text
            for it, colour in zip(view.tiles, colours, strict=True)
            if colour.name() == current_theme().accent
        ]

    assert lit() == ["e", "r", "e", "r"]
    winners(user, 2)
    assert lit() == ["l", "o", "l", "o"]


def test_byte_level_bpe_gives_the_known_answer(user):
    lesson = open_lesson(user, "Byte-level BPE")

    assert winners(user, 1) == [["a + t", "3"]]
    assert cells(lesson.candidates)[:2] == [["t + h", "2", "wins"], ["h + e", "2", "tied"]]


def test_wordpiece_gives_the_known_answer(user):
    lesson = open_lesson(user, "WordPiece")

    assert winners(user, 1) == [["a + ##r", "1", "1 × 1", "1"]]
    assert "It ties with" in lesson.caption.text()
    assert [(row[0], row[-1]) for row in winners(user, 2)] == [
        ("t + ##h", "0.5"),
        ("s + ##i", "0.5"),
    ]


def test_words_characters_and_subwords_stand_side_by_side(user):
    lesson = open_lesson(user, "Words, Characters and Subwords")

    words, characters, subwords = ([int(it) for it in row[2:]] for row in cells(lesson.candidates))

    assert words[0] < subwords[0] < characters[0] == len(lesson.word.placeholderText())
    assert [words[1], characters[1], subwords[1]] == [1, 0, 0]


def test_own_words_stay_when_the_lesson_changes(user, tmp_path):
    lesson = open_lesson(user, "Classic BPE")
    (tmp_path / "counts.txt").write_bytes(b"\xef\xbb\xbfhug 10\r\npug 5\r\n")

    user.type(lesson.corpus, "aa aa b")
    user.settle()
    assert corpus_now(lesson) == [["a a </w>", "×2"], ["b </w>", ""]]
    user.menu("WordPiece", "Lessons")
    user.settle()
    assert corpus_now(lesson) == [["a ##a", "×2"], ["b", ""]]

    user.press("Open Text…")
    user.pick_file(tmp_path / "counts.txt")
    assert corpus_now(lesson) == [["h ##u ##g", "×10"], ["p ##u ##g", "×5"]]
    user.press("Use the Example")
    user.menu("Classic BPE")
    assert lesson.corpus.toPlainText().startswith("low 5")
    lesson.corpus.clear()
    user.settle()
    assert (lesson.caption.text(), corpus_now(lesson)) == ("Type some words to learn from.", [])


def test_the_slider_and_a_new_word_lead_to_the_lattice_and_a_handout(user, tmp_path):
    lesson = open_lesson(user, "Unigram")

    lesson.slider.setValue(1)
    user.settle()
    assert (lesson.step_title.text(), lesson.lattice.isVisible()) == (
        "Round 0, pass 1: E step",
        False,
    )
    user.press("Skip to Encoding")
    user.type(lesson.word, "talking")
    user.settle()
    assert (corpus_now(lesson)[0][0], lesson.lattice.isVisible()) == ("· t a l k i n g", True)
    lesson.slider.setValue(lesson.slider.maximum())
    user.settle()
    assert [it.text for it in lesson.lattice.rows[0]] == corpus_now(lesson)[0][0].split()
    assert not user.button("Next").isEnabled()

    user.press("Handout…")
    user.pick_file(tmp_path / "handout.html")
    assert lesson.caption.text() in (tmp_path / "handout.html").read_text("utf-8")
