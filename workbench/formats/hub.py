"""Fetching a tokenizer's data files from the Hugging Face Hub. No code is ever fetched."""

from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from threading import Event, Thread

import huggingface_hub
from huggingface_hub import constants, errors

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job, Progress
from workbench.formats.catalogue import FORMATS
from workbench.formats.huggingface.config import MORE_TEMPLATES

_CHOICES = (
    ("tokenizer.json",),
    ("tokenizer.model",),
    ("spiece.model",),
    ("sentencepiece.bpe.model",),
    ("tekken.json",),
    ("vocab.json", "merges.txt"),
    ("vocab.txt",),
)
_OPTIONAL = (*FORMATS["huggingface"].side_files, "config.json")

CONNECTING_SECONDS = 1.5
"""Without a connection by then, we are offline. A Hub that has connected may take its time."""
_ANSWERING_SECONDS = 60


def download(name: str) -> Job[Path]:
    """Download a tokenizer's files, and return the main one. A request cannot be stopped midway."""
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
    if not _is_reachable(name):
        return _cached_tokenizer(name)
    # The main file comes last, so that the cache never has it without those that go with it.
    for side_file in (*_OPTIONAL, *_named_templates(name)):
        if not is_stopped.is_set():
            _fetch(name, side_file)
    for main, *partners in _CHOICES:
        if not is_stopped.is_set() and (path := _fetch(name, main)):
            for partner in partners:
                _fetch(name, partner)
            return path
    wanted = ", ".join(main for main, *_ in _CHOICES)
    raise WorkbenchError(f"The Hub has no tokenizer under “{name}”: it has none of {wanted}.")


def _named_templates(name: str) -> list[str]:
    """Return the files of a model's other chat templates. Few models have their folder."""
    with suppress(errors.HfHubHTTPError):
        listed = huggingface_hub.list_repo_tree(name, MORE_TEMPLATES)
        return [it.path for it in listed if it.path.endswith(".jinja")]
    return []


def _is_reachable(name: str) -> bool:
    """Return whether the Hub answers, asking through its client so that proxies apply.

    The library itself would retry for 23 seconds, and has one time limit for both connecting and
    answering. Its offline mode applies here too.
    """
    client, url = huggingface_hub.get_session(), huggingface_hub.hf_hub_url(name, _OPTIONAL[0])
    has_connected, has_answered = Event(), Event()

    def trace(step: str, _: object) -> None:
        if step.endswith(("connect_tcp.complete", "send_request_headers.started")):
            has_connected.set()

    def ask() -> None:
        seconds = max(constants.HF_HUB_ETAG_TIMEOUT, _ANSWERING_SECONDS)
        with suppress(Exception):
            client.head(url, timeout=seconds, follow_redirects=False, extensions={"trace": trace})
            has_answered.set()

    # A thread, because no time limit of the client covers looking up the host's name.
    thread = Thread(target=ask, name="reaching the Hub", daemon=True)
    thread.start()
    thread.join(CONNECTING_SECONDS)
    if has_connected.is_set():
        thread.join()
    return has_answered.is_set()


def _cached_tokenizer(name: str) -> Path:
    for choice in _CHOICES:
        paths = [huggingface_hub.try_to_load_from_cache(name, file_name) for file_name in choice]
        if all(isinstance(path, str) for path in paths):
            return Path(str(paths[0]))
    raise ConnectionError


def _fetch(name: str, file_name: str) -> Path | None:
    """Return one file, or None only if the Hub says or has said that there is no such file."""
    try:
        return Path(str(huggingface_hub.hf_hub_download(name, file_name)))
    except errors.EntryNotFoundError as error:
        # The library gives the same error when the Hub fails to answer and it has no copy.
        cached = huggingface_hub.try_to_load_from_cache(name, file_name)
        if _status(error) == 404 or cached is huggingface_hub._CACHED_NO_EXIST:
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
        return (
            f"Cannot download “{name}” to {constants.HF_HUB_CACHE}: {error.strerror}. Set "
            "HF_HUB_CACHE to a folder that you can write in and that has room."
        )
    return f"{lead} the Hub cannot be reached: there is no network, or offline mode is on."
