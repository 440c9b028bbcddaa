"""Fetching a tokenizer's data files from the Hugging Face Hub. No code is ever fetched."""

from concurrent.futures import Future
from pathlib import Path
from threading import Event, Thread

import huggingface_hub
from huggingface_hub import errors

from workbench.errors import WorkbenchError
from workbench.formats.huggingface_extras import TEMPLATE_FILE
from workbench.jobs import Job, Progress

_CHOICES = (
    ("tokenizer.json",),
    ("tokenizer.model",),
    ("spiece.model",),
    ("sentencepiece.bpe.model",),
    ("vocab.json", "merges.txt"),
    ("vocab.txt",),
)
_OPTIONAL = ("tokenizer_config.json", "added_tokens.json", TEMPLATE_FILE)


def download(name: str) -> Job[Path]:
    """The main file, in the library's cache. The waiting can be stopped; a request cannot."""
    outcome: Future[Path] = Future()
    is_stopped = Event()

    def work() -> None:
        try:
            outcome.set_result(_fetch_tokenizer(name, is_stopped))
        except Exception as error:
            outcome.set_exception(WorkbenchError(_explained(name, error)))

    Thread(target=work, name="download", daemon=True).start()
    try:
        while True:
            yield Progress(f"Downloading {name}")
            try:
                return outcome.result(timeout=0.05)
            except TimeoutError:
                continue
    finally:
        is_stopped.set()


def _fetch_tokenizer(name: str, is_stopped: Event) -> Path:
    for main, *partners in _CHOICES:
        if not is_stopped.is_set() and (path := _fetch(name, main)):
            for other in (*partners, *_OPTIONAL):
                _fetch(name, other, is_optional=other in _OPTIONAL)
            return path
    wanted = ", ".join(main for main, *_ in _CHOICES)
    raise WorkbenchError(f"The Hub has no tokenizer under “{name}”: it has none of {wanted}.")


def _fetch(name: str, file_name: str, *, is_optional: bool = False) -> Path | None:
    try:
        return Path(str(huggingface_hub.hf_hub_download(name, file_name)))
    except errors.EntryNotFoundError as error:
        # The library gives the same error when it cannot ask and has no copy.
        if is_optional or _status(error) == 404:
            return None
        raise


def _status(error: BaseException) -> int | None:
    responses = (getattr(each, "response", None) for each in (error, error.__cause__))
    return next((response.status_code for response in responses if response is not None), None)


def _explained(name: str, error: Exception) -> str:
    if isinstance(error, WorkbenchError):
        return str(error)
    if isinstance(error, errors.GatedRepoError):
        return (
            f"“{name}” is gated. Accept its terms on the Hub, and then log in with `hf auth login`."
        )
    lead = f"There is no file or folder “{name}”, and"
    if isinstance(error, errors.RepositoryNotFoundError | errors.HFValidationError):
        return f"{lead} the Hub knows no such model. If it is private, log in with `hf auth login`."
    if _status(error) in (401, 403):
        return f"{lead} the Hub refuses that name: it is unknown, private or not served to you."
    if status := _status(error):
        return f"{lead} the Hub answers with the error {status}. Try again later."
    if isinstance(error, OSError) and error.errno:
        return f"Cannot download “{name}”: {error.strerror}."
    return f"{lead} the Hub cannot be reached: there is no network, or offline mode is on."
