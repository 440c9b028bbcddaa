import bz2
import csv
import gzip
import io
import json
import lzma

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

from tests.corpus.test_sources import documents, saved
from tests.support import PROSE
from workbench.base.errors import WorkbenchError
from workbench.corpus import compression, open_file, unpacking
from workbench.corpus.reading import Reading, ReadingError
from workbench.corpus.sources import Files, PastedText

TEXTS = ["Café, with milk; hot.", "NaN", "null", "007", 'She said "no" \\ twice', " 猫 😀", "text"]


def delimited(rows, separator=",", **options):
    file = io.StringIO()
    csv.writer(file, delimiter=separator, lineterminator="\n", **options).writerows(rows)
    return file.getvalue()


def as_parquet(columns, **options):
    file = io.BytesIO()
    parquet.write_table(pa.table(columns), file, **options)
    return file.getvalue()


def forms(texts):
    rows = [["id", "Text", "label"], *([n, text, "fine"] for n, text in enumerate(texts))]
    objects = [{"id": n, "TEXT": text, "label": "fine"} for n, text in enumerate(texts)]
    spaced = [[], ["", "", ""], *(each for row in rows for each in (row, [], ["", " ", ""]))]
    return {
        "commas.csv": delimited(rows),
        "semicolons.csv": delimited(rows, ";"),
        "bars.csv": delimited(rows, "|"),
        "tabs.csv": delimited(rows, "\t"),
        "all quoted.csv": delimited(rows, quoting=csv.QUOTE_ALL),
        "announced.csv": "sep=;\n" + delimited(rows, ";"),
        "title.csv": "Reviews, as exported; May\n\n" + delimited(rows),
        "padded title.csv": delimited([["Our reviews", "", ""], *rows], ";"),
        "two headers.csv": delimited([["Review", "", "Verdict"], *rows]),
        "empty rows.csv": delimited(spaced),
        "trailing.csv": delimited([*row, ""] for row in rows),
        "joined.csv": delimited([*rows[:2], rows[0], *rows[2:]]),
        "one column.csv": delimited(row[1:2] for row in rows),
        "one column, semicolons.csv": delimited([["Title"], *(row[1:2] for row in rows)], ";"),
        "only text.csv": delimited([["", "body"], *enumerate(texts)]),
        "unnamed.csv": delimited([["", 0], *enumerate(texts)]),
        "unnamed, no index.csv": delimited([[0, 1], *enumerate(texts)]),
        "unnamed.tsv": delimited([["", 0], *enumerate(texts)], "\t"),
        "quoted.tsv": delimited(rows, "\t"),
        "lines.jsonl": "".join(json.dumps(each) + "\n\n" for each in objects),
        "lines.json": "\n".join(json.dumps(each, ensure_ascii=False) for each in objects),
        "array.json": json.dumps(objects, indent=2, ensure_ascii=False),
        "strings.json": json.dumps(texts),
        "wrapped.json": json.dumps({"version": "2", "data": objects}),
        "pandas.json": json.dumps({"id": {"0": 1}, "text": dict(enumerate(texts))}),
        "array.jsonl": json.dumps(objects),
        "lists.jsonl": "\n".join(json.dumps([n, text]) for n, text in [(0, ""), *enumerate(texts)]),
        "joined with marks.csv": delimited(rows[:2]) + "\ufeff" + delimited([rows[0], *rows[2:]]),
        "nested.ndjson": "\n".join(json.dumps({"n": 1, "doc": {"body": t}}) for t in texts),
    }


FORMS = forms(TEXTS) | {
    "plain.txt": "\n".join(TEXTS),
    "headless.csv": delimited(enumerate(TEXTS)),
    "as it is.tsv": "".join(f"{n}\t{text}\n" for n, text in [("id", "text"), *enumerate(TEXTS)]),
    "spaces.csv": "id, text\n"
    + "".join(f'1, "{t.replace(chr(34), 2 * chr(34))}"\n' for t in TEXTS),
}
SAVINGS = {
    "": str.encode,
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    ".gz": lambda text: gzip.compress(text.encode()),
    ".bz2": lambda text: bz2.compress(text.encode("utf-16")),
    ".XZ": lambda text: lzma.compress(text.encode()),
    ".zst": lambda text: compression.compress(text.encode()),
}


def read(folder, name, content, column=None, **options):
    options.setdefault("columns", (column,) if column else ())
    if name.lower().startswith(("plain.txt", "a.txt")):
        options.setdefault("document", "line")
    data = content if isinstance(content, bytes) else content.encode()
    files = Files(saved(folder, data, name), Reading(**options))
    return documents(files), files.report


@pytest.mark.parametrize("name", FORMS)
def test_the_same_documents_read_alike_however_they_are_saved(name, tmp_path):
    for saving, save in SAVINGS.items():
        full_name = name + saving if saving.startswith(".") else name.upper() if saving else name
        found, _ = read(tmp_path, full_name, save(FORMS[name]))

        assert [text.removesuffix("\n") for text in found] == TEXTS, saving


@pytest.mark.parametrize("kind", [pa.string(), pa.large_string(), pa.binary(), "dictionary"])
@pytest.mark.parametrize("name", ["a.PARQUET", "a.parquet.gz"])
def test_parquet_reads_like_the_rest(kind, name, tmp_path):
    texts = pa.array([*TEXTS, None])
    texts = texts.dictionary_encode() if kind == "dictionary" else texts.cast(kind)
    data = as_parquet({"id": range(len(texts)), "Text": texts}, row_group_size=3)

    found, report = read(tmp_path, name, gzip.compress(data) if "gz" in name else data)

    assert (found, report.empty_rows) == (TEXTS, 1)


cells = st.text(st.sampled_from('ab ,;"\t\n|é1'), min_size=1, max_size=12).filter(
    lambda text: "a" in text
)


@given(texts=st.lists(cells, min_size=1, max_size=6), chunk=st.integers(1, 40))
def test_any_cells_come_back_from_every_form(texts, chunk, tmp_path_factory):
    folder = tmp_path_factory.mktemp("forms")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(unpacking, "CHUNK_BYTES", chunk)
        patch.setattr(open_file, "START_BYTES", 4)
        for name, content in forms(texts).items():
            # A cell of TSV with both may look like several rows, and then the user is asked.
            is_doubtful = name.endswith(".tsv") and any({"\n", "\t"} <= set(it) for it in texts)
            found, _ = read(folder, name, content, file_type="tsv" if is_doubtful else None)
            assert found == texts, name


def test_a_cell_may_hold_a_whole_book(tmp_path):
    texts = ['"Quoted," she said.\n' + "".join(PROSE) * 200, "The end"]
    files = forms(texts)

    for name in ("commas.csv", "one column.csv", "quoted.tsv", "array.json"):
        assert read(tmp_path, name, files[name])[0] == texts, name


def test_numbers_in_the_column_keep_their_spelling(tmp_path):
    content = '{"text": "a"}\n{"text": 1.50}\n{"text": NaN}\n{"text": null}\n{"Text": "b"}'

    found, report = read(tmp_path, "a.jsonl", content)

    assert (found, report.empty_rows) == (["a", "1.50", "NaN", "b"], 1)


def test_quotation_marks_in_tsv_that_scripts_wrote_are_text(tmp_path):
    texts = ['"Hello," she said.', '"An open quote', 'which ends here."']
    content = "".join(f"{n}\t{text}\n" for n, text in [("id", "text"), *enumerate(texts)])

    assert read(tmp_path, "a.tsv", content)[0] == texts
    assert read(tmp_path, "a.tsv", 'text\n"Hi"\n', file_type="unquoted-tsv")[0] == ['"Hi"']


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "id,question,answer\n1,Why?,Because.\n"),
        ("a.csv", "Survey\n\nid;question;answer\n1;Why?;Because.\n"),
        ("a.jsonl", '{"id": 1, "question": "Why?", "answer": "Because."}'),
        ("a.parquet", as_parquet({"id": [1], "question": ["Why?"], "answer": ["Because."]})),
    ],
)
def test_among_several_text_columns_the_user_chooses(name, content, tmp_path):
    with pytest.raises(ReadingError, match=r"“id”, “question” and “answer”.*--column"):
        read(tmp_path, name, content)
    with pytest.raises(ReadingError, match="no column “reply”"):
        read(tmp_path, name, content, column="reply")
    assert read(tmp_path, name, content, column="ANSWER")[0] == ["Because."]
    assert read(tmp_path, name, content, column="2")[0] == ["Why?"]


@pytest.mark.parametrize(
    ("content", "column", "expected"),
    [
        ("kind,body\npicture,A cat\ntext,Some words\n", "body", ["A cat", "Some words"]),
        ("Sent by,Kind,The body\nAnn,text,Hi.\nBo,text,Yes\n", "3", ["Hi.", "Yes"]),
        ("word\nthe\nof\ntext\nin\n", None, ["the", "of", "text", "in"]),
        ("id,What did you think of it?\n1,Fine\n2,Dull\n", None, ["Fine", "Dull"]),
        ('0\nIt rains.\n"Well, well."\n', None, ["It rains.", "Well, well."]),
        (",0,1\n0,Hi.,Hallo.\n1,Yes.,Ja.\n", "3", ["Hallo.", "Ja."]),
        ("0,It rains.\n1,It snows.\n", None, ["It rains.", "It snows."]),
        ("0\n1\n2\n", None, ["0", "1", "2"]),
        ("id,comment,2023\n1,Fine,5\n", None, ["Fine"]),
        ("今天下午在公园见面\n别忘了。\n", None, ["今天下午在公园见面", "别忘了。"]),
    ],
)
def test_headers_and_data_are_told_apart(content, column, expected, tmp_path):
    assert read(tmp_path, "a.csv", content, column=column)[0] == expected


def test_a_first_row_like_the_others_is_left_to_the_user(tmp_path):
    content = "apple\nbanana\n"

    with pytest.raises(ReadingError, match=r"“apple”, may be a header.*--no-header"):
        read(tmp_path, "a.csv", content)
    assert read(tmp_path, "a.csv", content, header=False)[0] == ["apple", "banana"]
    assert read(tmp_path, "a.csv", content, header=True)[0] == ["banana"]
    assert read(tmp_path, "a.csv", content, column="apple")[0] == ["banana"]


CHATS = [{"id": "c1", "turns": [{"role": "user", "says": "Hi"}, {"role": "bot", "says": "Yes"}]}]
CHATS += [{"id": "c2", "turns": []}]


@pytest.mark.parametrize(
    ("name", "content", "column"),
    [
        ("a.jsonl", "\n".join(map(json.dumps, CHATS)), "turns.says"),
        ("a.json", json.dumps({"name": "chats", "data": CHATS}), "data.turns.says"),
        ("a.json", json.dumps({"name": "chats", "sentences": ["Hi", "Yes"]}), "sentences"),
        ("a.parquet", as_parquet(pa.Table.from_pylist(CHATS)), "turns.says"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_text_inside_lists_is_a_column_like_any(name, content, column, tmp_path):
    with pytest.raises(ReadingError, match=f"several columns.*“{column}”"):
        read(tmp_path, name, content)
    assert read(tmp_path, name, content, column=column)[0] == ["Hi", "Yes"]


def test_late_quotation_marks_do_not_swallow_rows_in_silence(tmp_path):
    content = "id\ttext\n" + "1\tplain\n" * 6000 + '2\t"open\n3\tmore\n4\tshut"\n'

    with pytest.raises(ReadingError, match=r"line 6,002.*unquoted-tsv"):
        read(tmp_path, "a.tsv", content)


def test_a_column_of_plain_text_is_refused(tmp_path):
    with pytest.raises(ReadingError, match="--file-type csv"):
        read(tmp_path, "a.dat", "text\nhello", column="text")


def test_a_field_of_a_parquet_structure_is_a_column(tmp_path):
    data = as_parquet({"translation": [{"en": "cat", "de": "Katze"}, None]})

    assert read(tmp_path, "a.parquet", data, column="translation.de")[0] == ["Katze"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", b"id,text\n1,one\n2,too,many\n3,two\n", "line 3, has 3 cells where"),
        ("a.csv", b"id,text\n1,one\n2\n3,two\n", "line 3, has 1 cell where"),
        ("a.csv", b'id,text\n1,one\n2,"open\n3,two\n', "line 3, has a quoted cell"),
        ("a.csv", b"id,text\n1,one\n2,caf\xe9\n3,two\n", "line 3 has the byte 0xE9"),
        ("a.txt", b"one\ncaf\xe9\ntwo", "line 2 has the byte 0xE9"),
        ("a.jsonl", b'{"text":"one"}\n{"text":"cut\n{"text":"two"}', "line 2, is not valid JSON"),
        ("a.jsonl", b'{"text":"one"}\n{"a": 1,\n{"text":"two"}', "line 2, is not valid JSON"),
        ("a.jsonl", b'{"text":"one"}\n{"text":"two"}\n{"text":', "line 3, is not valid JSON"),
        ("a.jsonl", b'{"text":"one"}\n\n{"body":"x"}\n{"text":"two"}', "line 3, has no text under"),
        ("a.jsonl", b'{"text":"one"}\n{"text":true}\n{"text":"two"}', "line 2, has no text under"),
        ("a.jsonl", b'{"text":"one"}\n[INFO] done\n{"text":"two"}', "line 2, is not valid JSON"),
        ("a.json", b'["one",\n"\\ud83d",\n"two"]', r"line 2, has a lone surrogate \(U\+D83D\)"),
        ("a.jsonl", b'"one"\n' + b'{"a":' * 100_000 + b'\n"two"', "line 2, is nested too deeply"),
        ("a.parquet", as_parquet({"text": [b"one", b"\xe9", b"two"]}), "row 2, has bytes that"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_row_is_refused_by_its_place_or_else_counted(name, content, message, tmp_path):
    with pytest.raises(ReadingError, match=f"{name}.*{message}"):
        read(tmp_path, name, content)

    found, report = read(tmp_path, name, content, skip_bad_rows=True)

    assert [text.strip() for text in found] == ["one", "two"]
    assert report.bad_rows == 1
    assert "Skipped 1 bad row" in str(report)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", b'["one",\n"two"', "line 2, ends inside an array"),
        ("a.json", b'["one",\n"tw', "line 2, is not valid JSON"),
        ("a.json", b'["one"\n"two"]', "line 2, lacks a comma"),
        ("a.parquet", as_parquet({"text": PROSE})[:-50], "is not Parquet, or is damaged or cut"),
        (
            "a.csv.gz",
            gzip.compress(forms(PROSE)["commas.csv"].encode())[:-50],
            "damaged or cut short",
        ),
        ("a.txt.bz2", b"BZh9" + b"nonsense" * 9, "damaged or cut short"),
        ("a.txt", "Some text".encode("utf-32"), "many NUL characters"),
        ("a.csv", "id,text\n1,one".encode("utf-16-le"), "many NUL characters"),
        ("a.csv", b"id,text\n", "corpus is empty"),
        ("a.csv", b"x,y\n1,2\n", "no column of text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_skipped_is_refused_all_the_same(name, content, message, tmp_path):
    with pytest.raises(WorkbenchError, match=message):
        read(tmp_path, name, content, skip_bad_rows=True)


def test_windows_1252_needs_the_encoding_option(tmp_path):
    data = "id;text\r\n1;“Café” – 5 €\r\n".encode("cp1252")

    with pytest.raises(ReadingError, match=r"line 2.*--encoding windows-1252"):
        read(tmp_path, "a.csv", data)
    assert read(tmp_path, "a.csv", data, encoding="windows-1252")[0] == ["“Café” – 5 €"]
    assert read(tmp_path, "a.csv", data, encoding="latin-1")[0] == ["“Café” – 5 €"]


def test_cells_are_read_like_files_of_their_own(tmp_path):
    name, content = "a.csv", 'id,text\n0,"a\r\nb\r\n\r\nc"\n1,"d\re"\n'

    assert read(tmp_path, name, content)[0] == ["a\nb\n\nc", "d\re"]
    assert read(tmp_path, name, content, document="paragraph")[0] == ["a\nb\n\n", "c", "d\re"]
    kept, _ = read(tmp_path, name, content, document="line", keep_line_ends=True)
    assert kept == ["a\r\n", "b\r\n", "\r\n", "c", "d\re"]


def test_a_folder_may_mix_tables_and_be_filtered_by_name(tmp_path):
    saved(tmp_path, b"Read me", "README.md")
    saved(tmp_path, gzip.compress(b'{"text": "one"}'), "a.JSONL.gz")
    saved(tmp_path, as_parquet({"text": ["two"]}), "more/b.parquet")
    filtered = Files(tmp_path, Reading(include=("*.jsonl, .parquet",)))

    assert documents(Files(tmp_path)) == ["one", "two"]
    assert documents(filtered) == ["one", "two"]
    assert str(filtered.report) == (
        "Read 1 JSON Lines file and 1 Parquet file, from the column “text”. Skipped 1 file by name."
    )


def test_a_stray_table_in_a_folder_names_a_way_out(tmp_path):
    saved(tmp_path, b"A story", "story.txt")
    saved(tmp_path, b'{"name": "our story", "author": "not known"}', "about.json")

    with pytest.raises(WorkbenchError, match=r"about\.json.*--exclude"):
        documents(Files(tmp_path))
    assert documents(Files(tmp_path, Reading(exclude=("*.json",)))) == ["A story"]


def test_pasted_text_is_read_like_a_file():
    assert documents(PastedText("é\r\nb", Reading(encoding="gbk"))) == ["é\nb"]
    assert documents(PastedText("n\ttext\n1\tone", Reading(file_type="tsv"))) == ["one"]


@pytest.mark.parametrize("kind", ["jsonl", "csv", "tsv"])
@pytest.mark.parametrize("odd_row", [None, "empty", "header", "broken", "blank"])
def test_runs_of_rows_are_read_as_single_rows_are(kind, odd_row, tmp_path):
    def line(number, text):
        separator, quoted = "," if kind == "csv" else "\t", '"' + text.replace('"', '""') + '"'
        return (
            json.dumps({"id": number, "text": text})
            if kind == "jsonl"
            else f"{number}{separator}{quoted}"
        )

    texts = [f'Row "{at}" é' + "\nmore" * (at % 7 == 0) for at in range(9000)]
    lines = [line(at, text) for at, text in enumerate(texts)]
    header = [] if kind == "jsonl" else [line("id", "text")]
    odd = {"empty": [line(0, "")], "header": header, "broken": ["{,,\t\t,x"], "blank": [""]}.get(
        odd_row, []
    )
    before = "\n".join([*header, *lines[:7000]])
    (path := tmp_path / f"rows.{kind}").write_text(
        "\n".join([before, *odd, *lines[7000:]]), "utf-8"
    )

    corpus = Files(path, Reading(skip_bad_rows=True))
    found = b"".join(block.data for block in corpus).split(b"\xff")[:-1]

    assert found == [text.encode() for text in texts]
    assert corpus.report.bad_rows == (odd_row == "broken")
    assert corpus.report.empty_rows == (
        odd_row == "empty" or (odd_row == "blank" and kind != "jsonl")
    )
    if odd_row == "broken":
        assert f"line {len(before.splitlines()) + 1:,}," in corpus.report.first_bad_row
