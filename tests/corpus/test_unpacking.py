"""Compressed files and archives: damage, nesting and the limit on what they may hold."""

import bz2
import gzip
import io
import json
import lzma
import random
import tarfile
import tempfile
import tracemalloc
import zipfile

import pyarrow as pa
import pytest

from tests.corpus.test_sources import documents, saved
from tests.corpus.test_tables import as_parquet
from tests.support import PROSE
from workbench.base.errors import WorkbenchError
from workbench.corpus import compression, unpacking
from workbench.corpus.sources import Files

TEXT = "".join(PROSE)
PACKERS = {
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zst": compression.compress,
}


def as_zip(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return packed.getvalue()


def as_tar(files):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return packed.getvalue()


def flipped(data, place):
    return data[:place] + bytes([data[place] ^ 4]) + data[place + 1 :]


@pytest.mark.parametrize("kind", PACKERS)
def test_every_stream_is_read_and_damage_to_a_later_one_is_refused(kind, tmp_path):
    stream = PACKERS[kind](TEXT.encode())

    assert documents(Files(saved(tmp_path, stream * 10))) == [TEXT * 10]
    for offset in (0, 1, 12, 20):
        path = saved(tmp_path, flipped(stream * 10, len(stream) + offset))
        with pytest.raises(WorkbenchError, match="damaged"):
            documents(Files(path))


@pytest.mark.parametrize("name", ["a.gz", "a.bz2", "a.xz", "a.zst", "a.zip", "a.tar.gz"])
def test_a_flipped_bit_gives_one_message_or_the_same_text(name, tmp_path):
    members = {"a.txt": TEXT.encode()}
    inner = as_tar(members) if ".tar" in name else TEXT.encode()
    data = as_zip(members) if "zip" in name else PACKERS[name.rpartition(".")[2]](inner)
    outcomes = set()

    for place in random.Random(0).sample(range(6, len(data)), 40):
        try:
            outcomes.add(documents(Files(saved(tmp_path, flipped(data, place), name))) == [TEXT])
        except WorkbenchError:
            outcomes.add("refused")

    assert outcomes - {True} == {"refused"}


@pytest.mark.parametrize("damage", ["header", "cut"])
def test_a_plain_tar_that_breaks_off_is_refused(damage, tmp_path):
    data = as_tar({"a.txt": b"a", "b.txt": b"b"})

    with pytest.raises(WorkbenchError, match="damaged or cut short"):
        documents(Files(saved(tmp_path, data[:1024] if damage == "cut" else flipped(data, 1030))))


def test_archives_nest_and_are_never_unpacked_to_disk(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    rows = {"b.parquet": as_parquet({"text": ["two"]}), "../a.jsonl.gz": gzip.compress(b'"one"')}
    data = as_zip({"in\\rows.tgz": gzip.compress(as_tar(rows)), "in\\.hidden": b"x"})
    path = saved(tmp_path, data, "ALL.ZIP")

    assert documents(Files(path)) == documents(Files(tmp_path)) == ["two", "one"]
    assert list(tmp_path.iterdir()) == [path]
    with pytest.raises(WorkbenchError, match="inside 3 others"):
        documents(Files(saved(tmp_path, as_zip({"a.zip": as_zip({"b.zip": data})}), "deep.zip")))


def test_a_zip_file_with_a_password_says_so(tmp_path):
    data = bytearray(as_zip({"a.txt": b"a"}))
    data[data.index(b"PK\x01\x02") + 8] |= 1

    with pytest.raises(WorkbenchError, match="has a password"):
        documents(Files(saved(tmp_path, data, "a.zip")))


def test_an_archive_may_be_piped(run):
    data = lzma.compress(as_tar({"a.txt": b"one two", "b.txt": b"three"}))

    assert json.loads(run("corpus - --json", stdin=data)[1])["documents"] == 2


def repeated(value, times):
    return pa.DictionaryArray.from_arrays(pa.repeat(0, times).cast("int32"), [value])


def tiny_parquet(column):
    return as_parquet({"text": column}, compression="zstd", store_schema=False, row_group_size=None)


@pytest.mark.parametrize(
    "make",
    [
        lambda: ("a.parquet", tiny_parquet(repeated("a" * 100_000, 96_000))),
        lambda: ("a.parquet", tiny_parquet(repeated("a" * 40_000_000, 240))),
        lambda: (
            "a.parquet",
            tiny_parquet(pa.ListArray.from_arrays([0, 96_000], repeated("a" * 100_000, 96_000))),
        ),
        lambda: ("a.parquet", tiny_parquet(repeated("", 3_000_000))),
        lambda: ("a.bz2", bz2.compress(b"a " * 500_000) * 9600),
        lambda: ("a.zip", as_zip({"a.txt.bz2": bz2.compress(b"a " * 500_000) * 9600})),
    ],
    ids=["rows", "large cells", "one list", "empty rows", "bzip2", "nested"],
)
def test_a_tiny_file_that_holds_gigabytes_is_refused_by_the_limit(make, tmp_path, monkeypatch):
    # The many streams of the bzip2 file would earn it a higher limit, and slow the test.
    monkeypatch.setattr(unpacking, "LARGEST_RATIO", 100)
    name, data = make()
    blocks = Files(saved(tmp_path, data, name))
    tracemalloc.start()
    try:
        with pytest.raises(WorkbenchError, match=r"unpacks to over .* The limit is 100\.0 MB"):
            sum(len(block.data) for block in blocks)
        assert tracemalloc.get_traced_memory()[1] < 300 * 10**6
    finally:
        tracemalloc.stop()
