import bz2
import codecs
import gzip
import lzma

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from tests.support import PROSE, any_text, in_blocks
from workbench.base.errors import WorkbenchError
from workbench.corpus import compression, open_file, unpacking
from workbench.corpus.contents import mark_documents
from workbench.corpus.decoding import decode
from workbench.corpus.reading import Reading, ReadingError
from workbench.corpus.sources import SAMPLES, Files, blocks_of
from workbench.text.blocks import DOCUMENT_END
from workbench.text.sample import Sample
from workbench.text.totals import Meter

TEXT = "Café au lait\n\n \nsecond — part\nlast"
LINES = ["Café au lait\n", "\n", " \n", "second — part\n", "last"]


def totals_of(blocks):
    meter = Meter()
    for block in blocks:
        meter.add(block.data)
    return meter.totals


def documents(blocks):
    *whole, rest = b"".join(block.data for block in blocks).split(DOCUMENT_END)
    assert rest == b""
    return [document.decode() for document in whole]


def saved(folder, data, name="text.txt"):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


@pytest.mark.parametrize(
    "data",
    [
        TEXT.encode(),
        TEXT.encode("utf-8-sig"),
        TEXT.replace("\n", "\r\n").encode("utf-16"),
        codecs.BOM_UTF16_BE + TEXT.encode("utf-16-be"),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.replace("\n", "\r").encode(),
        *(pack(TEXT.encode()) for pack in (gzip.compress, bz2.compress, lzma.compress)),
        compression.compress(TEXT.encode()),
    ],
    ids=["plain", "bom", "utf-16", "big-endian", "crlf", "cr", "gzip", "bzip2", "xz", "zstd"],
)
@pytest.mark.parametrize("chunk", [1, 1 << 20])
def test_files_as_people_save_them_read_alike(data, chunk, tmp_path, monkeypatch):
    monkeypatch.setattr(unpacking, "CHUNK_BYTES", chunk)
    monkeypatch.setattr(open_file, "START_BYTES", max(chunk, 6))
    path = saved(tmp_path, data, "TEXT.TXT")

    assert documents(Files(path)) == documents(Files(tmp_path)) == [TEXT]
    assert documents(Files(path, Reading(document="line"))) == LINES


def test_paragraphs_keep_the_blank_lines_after_them(tmp_path):
    files = Files(saved(tmp_path, TEXT.encode()), Reading(document="Paragraph"))

    assert documents(files) == ["Café au lait\n\n \n", "second — part\nlast"]


@given(st.text("a \n", max_size=30), st.integers(1, 6))
def test_paragraphs_do_not_depend_on_the_chunks(text, size):
    data = text.encode()
    chunks = [data[start : start + size] for start in range(0, len(data), size)]

    marked = b"".join(mark_documents(chunks, "paragraph"))

    assert marked == b"".join(mark_documents([data], "paragraph"))
    assert marked.replace(DOCUMENT_END, b"") == data


def test_a_folder_is_read_in_order_without_hidden_and_binary_files(tmp_path):
    for name in ("b.txt", "a.md", "inner/c", ".hidden", ".git/config"):
        saved(tmp_path, f"{name}\nend".encode(), name)
    saved(tmp_path, b"\x89PNG\0\0", "picture.png")
    saved(tmp_path, b"%PDF-1.4\n%\xe2\xe3", "paper.pdf")
    (tmp_path / "loop").symlink_to(tmp_path)
    files = Files(tmp_path)

    assert documents(files) == ["a.md\nend", "b.txt\nend", "inner/c\nend"]
    assert files.report.skipped.total() == 5


def test_undecodable_bytes_name_the_place_and_the_way_out(tmp_path):
    path = saved(tmp_path, f"one\r\ntwo\r\n{TEXT}".encode("cp1252"))

    with pytest.raises(ReadingError, match=r"text.txt is not utf-8.*line 3.*0xE9.*--encoding"):
        documents(Files(path))
    assert documents(Files(path, Reading("line", "Windows-1252")))[2:] == LINES


def test_the_line_of_a_bad_byte_is_counted_across_chunks():
    with pytest.raises(ReadingError, match="line 4 "):
        list(decode([b"one\ntwo\r", b"\nthree\n\xc3"], "utf-8", "file"))


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress, compression.compress])
def test_a_truncated_archive_is_refused(pack, tmp_path):
    path = saved(tmp_path, pack("".join(PROSE).encode())[:-200])

    with pytest.raises(WorkbenchError, match="damaged or cut short"):
        documents(Files(path))


def test_missing_and_empty_files_are_refused_by_name(tmp_path):
    with pytest.raises(WorkbenchError, match=r"Cannot read .*absent.txt"):
        Files([tmp_path / "absent.txt"])
    with pytest.raises(WorkbenchError, match=r"corpus is empty.*text.txt"):
        documents(Files(saved(tmp_path, codecs.BOM_UTF8)))
    with pytest.raises(WorkbenchError, match="no encoding “klingon”"):
        Files(tmp_path, Reading(encoding="klingon"))


def test_texts_are_taken_as_they_are():
    texts = ["\ufeffone\r\ntwo", "", "é" * 700_000]

    assert documents(blocks_of(texts)) == texts
    with pytest.raises(WorkbenchError, match="Document 2 is bytes"):
        documents(blocks_of(["a", b"b"]))


@given(st.lists(any_text, max_size=5), st.integers(1, 9))
def test_totals_do_not_depend_on_the_blocks(texts, size):
    totals = totals_of(in_blocks(texts, size))

    assert totals.documents == len(texts)
    assert totals.bytes == len("".join(texts).encode())
    assert totals.words == sum(len(regex.findall(r"\S+", text)) for text in texts)


def test_a_sample_is_small_and_comes_from_all_over():
    sample = Sample()
    blocks = in_blocks([f"{number:06}" for number in range(100_000)], 7 * 500)

    assert list(sample.watch(blocks)) == blocks
    assert len(sample.texts) <= 1000
    assert {int(text) // 25_000 for text in sample.texts} == {0, 1, 2, 3}


@pytest.mark.parametrize("name", SAMPLES)
def test_sample_corpora_are_large_enough_to_hold_text_out(name):
    totals = totals_of(SAMPLES[name]())

    assert totals.documents > 100
    assert totals.bytes > 200_000
