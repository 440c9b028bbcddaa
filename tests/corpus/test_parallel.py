import gzip
import json

import pytest

from tests.support import TRANSLATIONS, write_parallel
from workbench.base.errors import WorkbenchError
from workbench.base.jobs import finish
from workbench.corpus.languages import find_language, language_names
from workbench.corpus.parallel import read_parallel, read_sample


def lines_in(folder):
    text = finish(read_parallel(folder))
    count = next(iter(text.texts.values())).count(b"\xff")
    return {key: [text.sentence(key, line) for line in range(count)] for key in text.texts}


@pytest.mark.parametrize("name", ["{}.txt", "{}.dev", "{}.devtest", "{}", "corpus.{}"])
def test_languages_are_named_as_the_sets_are_distributed(name, tmp_path):
    write_parallel(tmp_path, TRANSLATIONS, name)
    for aside in ("README", "readme.md", "LICENSE.txt", "LICENCE", ".DS_Store", "metadata_dev.tsv"):
        (tmp_path / aside).write_text("One line.\n")
    (tmp_path / "more").mkdir()

    assert lines_in(tmp_path) == TRANSLATIONS


def test_the_names_of_ntrex_tell_their_languages(tmp_path):
    files = {"src.eng": ["a"], "ref.eng-GB": ["b"], "ref.deu": ["c"], "ref-2.spa": ["d"]}

    text = finish(read_parallel(write_parallel(tmp_path, files, "newstest2019-{}.txt")))

    assert text.usual_reference == "newstest2019-src.eng"
    assert text.language("de") == "newstest2019-ref.deu"
    assert {"German", "Spanish"} < set(language_names(text.texts).values())


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.rstrip().encode(),
        lambda text: f"\n{text}\n \n".encode(),
        lambda text: text.replace("\n", "\n\n").encode(),
        lambda text: gzip.compress(text.encode()),
    ],
)
def test_a_file_saved_another_way_gives_the_same_lines(save, tmp_path):
    path = write_parallel(tmp_path, TRANSLATIONS) / "hin_Deva.txt"
    path.write_bytes(save(path.read_text(encoding="utf-8")))

    assert lines_in(tmp_path) == TRANSLATIONS


def test_only_line_ends_end_a_line(tmp_path):
    texts = {"de": ["a\u2028b\x85c\fd", " e "], "en": ["f", "g"]}

    assert lines_in(write_parallel(tmp_path, texts)) == texts


def test_a_missing_translation_keeps_its_place_and_is_pointed_out(tmp_path):
    texts = {"de": ["a", "", "c"], "en": ["a", "b", "c"]}

    assert lines_in(write_parallel(tmp_path, texts)) == texts
    assert "blank in de (1)" in finish(read_parallel(tmp_path)).notice


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        (
            TRANSLATIONS | {"fra": ["a"], "spa": [*"abcd"], "ita": []},
            "3 files have 3 lines, but fra.txt has 1, ita.txt has 0 and spa.txt has 4",
        ),
        ({"de": ["a"], "en": ["a", "b"]}, "de.txt has 1 line, but en.txt has 2"),
        ({"en": ["a"]}, "at least two languages"),
        ({"de": [], "en": [" "]}, "no text in de.txt and en.txt"),
    ],
)
def test_files_that_are_not_parallel_are_reported_by_name(texts, cause, tmp_path):
    with pytest.raises(WorkbenchError, match=cause):
        lines_in(write_parallel(tmp_path, texts))


def test_the_folder_above_the_languages_points_to_them(tmp_path):
    for part in ("dev", "devtest"):
        write_parallel(tmp_path / part, TRANSLATIONS)

    with pytest.raises(WorkbenchError, match="one of its folders, dev and devtest"):
        lines_in(tmp_path)


def test_a_language_is_found_only_if_it_is_unambiguous():
    keys = ["eng_Latn", "zho_Hans", "zho_Hant"]

    wanted = ["en", "ENG_latn", "English", "zh-Hant", "zh", "notes"]
    assert [find_language(it, keys) for it in wanted] == [*["eng_Latn"] * 3, "zho_Hant", None, None]
    assert [*language_names(keys).values()] == ["English", "Chinese (Hans)", "Chinese (Hant)"]


def test_the_sample_has_the_hard_scripts_and_says_what_it_is():
    sample = finish(read_sample())

    names = " ".join(language_names(sample.texts).values())
    assert all(it in names for it in ("Burmese", "Thai", "Hindi", "Chinese", "Japanese", "Arabic"))
    assert [text.count(b"\xff") for text in sample.texts.values()] == [30] * 20
    assert "Model-translated" in sample.notice


def test_a_table_for_each_language_gives_its_text_column(tmp_path):
    def row(number, line):
        return json.dumps({"id": number, "text": line.replace(" ", "\n", 1), "topic": "some pets"})

    rows = {key: [*map(row, range(3), lines)] for key, lines in TRANSLATIONS.items()}

    assert lines_in(write_parallel(tmp_path, rows, "{}.jsonl")) == TRANSLATIONS


def test_the_ids_beside_an_opus_pair_are_no_language(tmp_path):
    texts = {"de": ["a"], "en": ["b"], "ids": ["1"], "xml": ["<a>", "</a>"]}

    assert list(lines_in(write_parallel(tmp_path, texts, "TED.de-en.{}"))) == ["de", "en"]


def test_a_code_may_follow_other_words():
    keys = ["flores_en", "news-deu_Latn", "train_set", "my_notes", "ref.zho-CN", "ref.zho-TW"]

    names = ["English", "German", "train_set", "my_notes", "Chinese (CN)", "Chinese (TW)"]
    assert [*language_names(keys).values()] == names
