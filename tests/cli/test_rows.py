"""Tables as people have them, through the commands and Python."""

import json
from pathlib import Path

import numpy as np
import openpyxl
import pyarrow as pa
import pytest

import workbench
from tests.corpus.test_sources import documents
from tests.corpus.test_tables import as_parquet, delimited
from tests.support import TRANSLATIONS, write_parallel
from workbench.corpus.reading import Reading
from workbench.corpus.sources import Files

pytestmark = pytest.mark.filterwarnings("ignore:The corpus ran out")


@pytest.fixture(autouse=True)
def _exported(run, tokenizer):
    workbench.export(tokenizer, "tok")


def as_jsonl(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def write(name, content):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def arrays(output):
    return [json.loads(line) for line in output.split("\n")[:-1]]


@pytest.mark.parametrize("name", ["wiki_00", "rows.jsonl.1", "AA/wiki_00", "rows.txt"])
def test_json_lines_are_known_by_their_contents(run, name):
    write(name, as_jsonl([{"id": "1", "text": "one two"}, {"id": "2", "text": "three"}]))
    given = name.partition("/")[0]

    assert documents(Files(given)) == ["one two", "three"]
    assert "Read 1 JSON Lines file" in run(f"train {given}")[2]


@pytest.mark.parametrize("text", ['{"a": 1} is JSON.\nThis is not.', '{"a": 1}\nThis is not.'])
def test_text_that_begins_like_json_is_text(text):
    assert documents(Files(write("notes", text))) == [text]


@pytest.mark.parametrize("name", ["rows.jsonl", "rows.parquet", "rows.csv"])
def test_encoding_gives_one_document_a_row(run, tokenizer, name):
    texts = ["the", "", None, "of\nand" if "csv" in name else "of\r\nand", ""]
    rows = [{"id": number, "text": text} for number, text in enumerate(texts)]
    forms = {
        "rows.jsonl": as_jsonl(rows),
        "rows.parquet": as_parquet(pa.Table.from_pylist(rows)),
        "rows.csv": delimited([rows[0], *(row.values() for row in rows)]),
    }
    expected = [tokenizer.encode(text or "").ids for text in texts]

    ids, bounds = workbench.encode(tokenizer, write(name, forms[name]))

    assert [each.tolist() for each in np.split(ids, bounds[1:-1])] == expected
    assert arrays(run(f"encode tok {name}")[1]) == expected
    piped = run(f"encode tok --file-type {name[5:]}", stdin=Path(name).read_bytes())[1]
    assert arrays(piped) == expected


def test_an_empty_file_keeps_its_place_among_the_encoded(tokenizer):
    files = [write("a.txt", "the"), write("b.txt", ""), write("c.txt", "the")]

    assert np.diff(workbench.encode(tokenizer, files).bounds).astype(bool).tolist() == [1, 0, 1]


def test_a_carriage_return_by_itself_ends_no_line(run, tokenizer):
    data = b"one\rtwo\nthree\n"
    expected = [tokenizer.encode(text).ids for text in ("one\rtwo", "three")]
    write_parallel(Path("set"), {"en": ["one\rtwo", "three"], "de": ["eins", "drei"]})

    output = run("encode tok", stdin=data)[1]

    assert arrays(output) == arrays(run("encode tok set/en.txt")[1]) == expected
    assert run("decode tok", stdin=output.encode())[1] == data.decode()
    assert workbench.tax(tokenizer, "set").languages["en"].tokens == sum(map(len, expected))


def test_decoding_gives_one_line_an_array(run, tokenizer):
    texts = ["a\nb", "", "c"]
    ids = as_jsonl(tokenizer.encode(text).ids for text in texts).encode()

    _, output, remarks = run("decode tok", stdin=ids)

    assert (output, "--json" in remarks) == ('"a\\nb"\n\nc\n', True)
    assert arrays(run("decode tok --json", stdin=ids)[1]) == texts


PARTS = [{"type": "text", "text": "two"}, {"type": "image_url", "image_url": {"url": "data:AA"}}]


@pytest.mark.parametrize(
    "row",
    [
        {"messages": [{"content": "one"}, {"content": PARTS}]},
        {
            "id": "c1",
            "prompt": "one",
            "chat": [{"role": "u", "content": t} for t in ("one", PARTS)],
        },
        {"conversations": [{"from": "human", "value": "one"}, {"from": "gpt", "value": "two"}]},
        [{"role": "user", "content": "one"}, {"role": "assistant", "content": "two"}],
    ],
)
def test_chat_rows_are_recognised_and_lose_no_turn(row):
    assert documents(Files(write("a.jsonl", as_jsonl([row] * 2)))) == ["one", "two"] * 2


def test_a_column_of_numbers_is_no_chat():
    assert documents(Files(write("a.csv", "from,value,comment\n1,20,For the rent\n"))) == [
        "For the rent"
    ]


def test_a_chat_is_read_by_any_of_its_names_and_from_parquet():
    row = {"id": "c1", "messages": [{"role": "user", "content": PARTS[:1]}]}

    for name in (
        write("a.jsonl", as_jsonl([row])),
        write("a.parquet", as_parquet(pa.table(pa.array([row])))),
    ):
        for columns in ((), ("messages",), ("messages.content.text",)):
            assert documents(Files(name, Reading(columns=columns))) == ["two"]


@pytest.mark.parametrize("name", ["a.jsonl", "a.csv", "a.parquet"])
def test_several_columns_are_all_read(run, tokenizer, name):
    rows = [{"instruction": f"ask {n}", "input": "x", "output": f"say {n}"} for n in range(2)]
    forms = {
        "a.jsonl": as_jsonl(rows),
        "a.csv": delimited([rows[0], *(row.values() for row in rows)]),
        "a.parquet": as_parquet(pa.Table.from_pylist(rows)),
    }
    write(name, forms[name])

    output = run(f"encode tok {name} --column instruction --column output")[1]

    assert [*map(tokenizer.decode, arrays(output))] == ["ask 0", "say 0", "ask 1", "say 1"]
    assert workbench.evaluate(tokenizer, name, column=["instruction", 3]).bytes == 20


def test_a_binary_column_counts_if_it_is_text(run):
    write("a.parquet", as_parquet({"content": [b"Some text"], "lang": ["en"]}))
    write("b.parquet", as_parquet({"image": [b"\x89PNG\0"], "caption": ["A cat"]}))

    assert "several columns that may hold the text" in run("corpus a.parquet")[0]
    assert documents(Files("b.parquet")) == ["A cat"]


def test_a_short_first_row_of_data_is_not_taken_for_a_header(run):
    write("sms.tsv", "ham\tOk\n" + "spam\tYou have won a prize, so call us now.\n" * 3)

    assert "may be a header or may be text" in run("corpus sms.tsv --column 2")[0]
    assert documents(Files("sms.tsv", Reading(columns=("2",), header=False)))[0] == "Ok"


def test_a_quotation_mark_in_tsv_swallows_no_rows_unasked(run):
    write("a.tsv", '1\t"Stop, he said\n2\tand went on\n3\tto the end"\n')

    assert "seems to hold whole rows" in run("corpus a.tsv")[0]
    assert json.loads(run("corpus a.tsv --file-type unquoted-tsv --json")[1])["documents"] == 3


COUNTS = [("the", 1500), (",", 70), ("cat", 20), ("1984", 3), ('"', 2)]
COUNT_FILES = {
    "plain.txt": "".join(f"{word} {count}\n" for word, count in COUNTS),
    "headed.txt": "word count\n" + "".join(f"{word}\t{count}\r\n" for word, count in COUNTS),
    "uniq.txt": "      9 \n" + "".join(f"{count:7} {word}\n" for word, count in COUNTS),
    "bare.tsv": "".join(f"{word}\t{count}\n" for word, count in COUNTS),
    "headed.tsv": delimited([("token", "freq"), *COUNTS], "\t"),
    "summed.csv": delimited(
        [("word", "count", "note"), *((*it, "a note") for it in COUNTS), ("Total", 1595, "")]
    ),
    "bare.csv": delimited(COUNTS),
    "pandas.csv": delimited(
        [("", "word", "n"), *((n, w, f"{c}.0") for n, (w, c) in enumerate(COUNTS))]
    ),
    "german.csv": delimited(
        [("Anzahl", "Wort"), *((f"{c:_}".replace("_", "."), w) for w, c in COUNTS)], ";"
    ),
    "rows.jsonl": as_jsonl({"word": word, "count": count} for word, count in COUNTS),
}


@pytest.mark.parametrize("name", COUNT_FILES)
def test_word_counts_are_read_in_every_usual_form(run, name):
    expected = workbench.train(texts=[COUNT_FILES["plain.txt"]], word_counts=True)

    run(f"train {write(name, COUNT_FILES[name])} --word-counts -o out")
    run(f"corpus {name} --word-counts --project p.tokproj --name c")
    run("train --corpus c --word-counts --project p.tokproj --name a")

    stored = workbench.Project.open("p.tokproj").load("a")
    assert workbench.load("out").merges == stored.merges == expected.merges
    assert workbench.train(name, word_counts=True).record.totals == expected.record.totals


@pytest.mark.parametrize(
    ("name", "content", "place"),
    [
        ("a.txt", "the 50\n\ncat twenty\n", "a.txt, line 3,"),
        ("a.txt", "the fifty\ncat 20\n", "a.txt, line 1,"),
        ("a.csv", "word,count\nthe,50\na,5\nof,4\nin,3\nat,2\ncat,twenty\n", "a.csv, line 7,"),
    ],
)
def test_a_bad_count_is_named_by_file_and_line(run, name, content, place):
    assert place in run(f"train {write(name, content)} --word-counts")[0]


def parallel_table(name):
    rows = [
        dict(zip(TRANSLATIONS, row, strict=True))
        for row in zip(*TRANSLATIONS.values(), strict=True)
    ]
    table = [["id", "url", *TRANSLATIONS], *([7, "y", *row.values()] for row in rows)]
    if name.endswith(".xlsx"):
        workbook = openpyxl.Workbook()
        for row in table:
            workbook.active.append(row)
        workbook.save(name)
        return name
    nested = [{"id": 7, "translation": row} for row in rows]
    forms = {
        "set.tsv": delimited(table, "\t"),
        "set.csv": "Our sentences\n\n" + delimited(table, ";"),
        "set.jsonl": as_jsonl(nested),
        "set.parquet": as_parquet(pa.Table.from_pylist(nested)),
    }
    return write(name, forms[name])


@pytest.mark.parametrize("name", ["set.tsv", "set.csv", "set.jsonl", "set.parquet", "set.xlsx"])
def test_parallel_text_may_be_one_table(run, tokenizer, name):
    expected = run(f"tax tok {write_parallel(Path('folder'), TRANSLATIONS)} --json")[1]

    assert run(f"tax tok {parallel_table(name)} --json")[1] == expected
    assert workbench.tax(tokenizer, name) == workbench.tax(tokenizer, "folder")
    assert (
        json.loads(run(f"corpus {name} --parallel --project p.tokproj --json")[1])["name"] == "set"
    )


def test_the_columns_of_parallel_text_may_be_named(run, tokenizer):
    for language, lines in TRANSLATIONS.items():
        write(f"set/{language}.jsonl", as_jsonl({"sentence": it, "topic": "cats"} for it in lines))
    expected = workbench.tax(tokenizer, write_parallel(Path("folder"), TRANSLATIONS))

    assert "--column" in run("tax tok set")[0]
    assert run("tax tok set --column sentence")[1] == run("tax tok folder")[1]
    assert workbench.tax(tokenizer, "set", column="sentence") == expected
    two = workbench.tax(tokenizer, parallel_table("set.tsv"), column=["eng_Latn", "hin_Deva"])
    assert set(two.languages) == {"eng_Latn", "hin_Deva"}


def test_a_saved_dataset_of_translations_is_parallel_text(tokenizer):
    table = pa.table({"translation": pa.table(TRANSLATIONS).to_struct_array()})
    write("saved/dataset_info.json", "{}")
    with pa.ipc.new_stream("saved/data-00000-of-00001.arrow", table.schema) as shard:
        shard.write(table)

    expected = workbench.tax(tokenizer, write_parallel(Path("folder"), TRANSLATIONS))
    assert workbench.tax(tokenizer, "saved") == expected


def test_parallel_text_says_which_columns_and_rows_it_leaves_out(run):
    write("a.csv", "English,Greek,Chinese (Simplified),id\na,b,c,d\ne,f\ng,h,i,j\n")

    _, output, remarks = run("tax tok a.csv --skip-bad-rows --json")

    assert set(json.loads(output)["languages"]) == {"English", "Greek", "Chinese (Simplified)"}
    assert "Skipped 1 bad row and the column “id”" in remarks


def test_a_skipped_row_keeps_its_place_among_the_encoded(run):
    write("a.jsonl", '{"text": "the"}\n{broken\n{"text": "the"}\n')
    write("a.txt", b"the\n\xff\nthe\n")

    for name in ("a.jsonl", "a.txt"):
        assert [*map(bool, arrays(run(f"encode tok {name} --skip-bad-rows")[1]))] == [1, 0, 1]


def test_a_chat_gives_tool_results_and_names_its_other_fields():
    result = {"type": "tool_result", "content": [{"type": "text", "text": "two"}]}
    turns = [{"role": "user", "content": "one"}, {"role": "user", "content": [result]}]
    files = Files(
        write("a.jsonl", as_jsonl([{"id": "c", "system": "Be brief", "messages": turns}]))
    )

    assert documents(files) == ["one", "two"]
    assert "Skipped the column “system”." in str(files.report)


def test_ranks_are_not_counts_and_the_columns_of_counts_may_be_given(run):
    write("ranks.csv", "rank,word\n1,the\n2,cat\n")
    write("three.tsv", "1\tthe\t50\n2\tcat\t20\n")

    assert "no one column of counts" in run("train ranks.csv --word-counts")[0]
    assert "no one column of counts" in run("train three.tsv --word-counts")[0]
    files = Files("three.tsv", Reading(columns=("2", "3"), word_counts=True))
    assert documents(files) == ["the 50\n", "cat 20\n"]
