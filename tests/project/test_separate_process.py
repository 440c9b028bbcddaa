import multiprocessing

import pytest

from tests.support import PROSE
from workbench.base.errors import WorkbenchError
from workbench.base.jobs import finish
from workbench.formats.source import LoadOptions
from workbench.project import separate_process


@pytest.fixture(autouse=True)
def _always_in_another_process(monkeypatch):
    monkeypatch.setattr(separate_process, "LARGEST_IN_PROCESS", 0)
    yield
    assert multiprocessing.active_children() == []


def test_an_export_and_its_import_give_the_same_tokenizer(tokenizer, tmp_path):
    job = separate_process.export(tokenizer, tmp_path, "huggingface", overwrite=False, add_end=True)

    assert finish(job).identical
    again = finish(separate_process.load(str(tmp_path), LoadOptions()))

    assert again.encode(PROSE[0]).ids == tokenizer.encode(PROSE[0]).ids
    assert (again.spec.template.ends[1], again.origin[:13]) == ("<|endoftext|>", "Imported from")


def test_a_refusal_arrives_as_it_is(tmp_path):
    with pytest.raises(WorkbenchError, match=r"^Cannot load .* The folder has no tokenizer"):
        finish(separate_process.load(str(tmp_path), LoadOptions()))


def test_a_stopped_export_writes_nothing(tokenizer, tmp_path):
    job = separate_process.export(tokenizer, tmp_path / "out", "huggingface", overwrite=False)
    next(job)

    job.close()

    assert list(tmp_path.iterdir()) == []


def test_a_process_that_dies_is_reported(tokenizer, tmp_path):
    job = separate_process.export(tokenizer, tmp_path / "out", "huggingface", overwrite=False)
    next(job)

    multiprocessing.active_children()[0].kill()

    with pytest.raises(WorkbenchError, match="died"):
        finish(job)
