"""Against a stand-in for the Hub, on this machine."""

import hashlib
import os
import shutil
import socket
import time
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from types import SimpleNamespace

import pytest

import workbench
from tests.processes import COMMAND, run_python
from workbench.formats.hub import CONNECTING_SECONDS


@pytest.fixture
def hub(tokenizer, tmp_path):
    files = workbench.export(tokenizer, tmp_path / "served", "gpt2").files
    served = {f"/us/model/resolve/main/{file.name}": file.read_bytes() for file in files}
    served["/us/model/resolve/main/tokenization_custom.py"] = b"raise SystemExit"
    hub = SimpleNamespace(requested=[], statuses={}, delays=[])

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            hub.requested.append(self.path)
            time.sleep(hub.delays.pop() if hub.delays else 0)
            data, name = served.get(self.path), self.path.split("/")[2]
            status, code = {"gated": (401, "GatedRepo"), "absent": (404, "RepoNotFound")}.get(
                name, (404, "EntryNotFound") if data is None else (200, "")
            )
            if failure := hub.statuses.get(self.path.rpartition("/")[2]):
                status, code = failure, ""
            self.send_response(status)
            self.send_header("X-Error-Code", code)
            self.send_header("X-Repo-Commit", "a" * 40)
            self.send_header("ETag", hashlib.sha1(data or b"").hexdigest())
            self.send_header("Content-Length", str(len(data or b"")))
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(served.get(self.path, b""))

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        thread = Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01})
        thread.start()
        hub.port = server.server_port
        yield hub
        server.shutdown()
        thread.join()


def command(folder, port, words, **variables):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    environment |= {
        "HF_ENDPOINT": f"http://127.0.0.1:{port}",
        "HF_HOME": str(folder / "hub"),
    }
    environment |= {"NO_PROXY": "127.0.0.1", "HF_HUB_DISABLE_TELEMETRY": "1", **variables}
    # The library waits for 23 seconds in all between its attempts.
    program = f"import time; time.sleep = lambda _: print('wait'); {COMMAND}"
    return run_python(program, *words.split(), stdin="the cat", env=environment, cwd=folder)


@pytest.fixture
def closed_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


def test_an_import_fetches_only_data_and_then_works_offline(hub, closed_port, tokenizer, tmp_path):
    imported = command(tmp_path, hub.port, "import us/model --project p.tokproj")
    shutil.rmtree(tmp_path / "hub")
    offline = command(tmp_path, closed_port, "encode model --project p.tokproj")

    assert imported.returncode == 0, imported.stderr
    assert not any(path.endswith(".py") for path in hub.requested)
    assert offline.stdout == f"{tokenizer.encode('the cat').ids}\n"


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("us/gated", "is gated"),
        ("us/absent", "the Hub knows no such model"),
        ("us/pictures", "has no tokenizer under"),
    ],
)
def test_the_message_says_why_a_name_fails(name, cause, hub, tmp_path):
    result = command(tmp_path, hub.port, f"import {name} --project p.tokproj")

    assert result.returncode == 1
    assert cause in result.stderr
    assert "Traceback" not in result.stderr
    assert not (tmp_path / "p.tokproj").exists()


@pytest.fixture
def silent_port():
    """Its queue is full, so that a connection is neither made nor refused."""
    with ExitStack() as stack:
        server = stack.enter_context(socket.create_server(("127.0.0.1", 0), backlog=0))
        with suppress(TimeoutError):
            for _ in range(20):
                stack.enter_context(socket.create_connection(server.getsockname(), timeout=0.2))
            pytest.skip("this system's queue of connections does not fill")
        yield server.getsockname()[1]


@pytest.mark.parametrize("port", ["closed_port", "silent_port"])
def test_no_network_is_named_without_retrying(port, request, tmp_path):
    port = request.getfixturevalue(port)

    result = command(tmp_path, port, "encode us/model", HF_HUB_ETAG_TIMEOUT="100000")

    assert "there is no network" in result.stderr
    assert (result.stdout, result.stderr.count("\n")) == ("", 1)


def test_a_hub_that_is_slow_to_answer_is_waited_for(hub, tokenizer, tmp_path):
    hub.delays.append(2 * CONNECTING_SECONDS)

    result = command(tmp_path, hub.port, "encode us/model")

    assert result.stdout == f"{tokenizer.encode('the cat').ids}\n"


def test_a_cached_model_without_a_tokenizer_json_loads_offline(hub, closed_port, tmp_path):
    online = command(tmp_path, hub.port, "encode us/model")
    hub.requested.clear()

    unplugged = command(tmp_path, closed_port, "encode us/model")
    switched_off = command(tmp_path, hub.port, "encode us/model", HF_HUB_OFFLINE="1")

    assert online.stdout == unplugged.stdout == switched_off.stdout != ""
    assert hub.requested == []


@pytest.mark.parametrize(
    ("file", "status"),
    [("tokenizer_config.json", 429), ("added_tokens.json", 503), ("merges.txt", 503)],
)
def test_a_file_that_the_hub_fails_to_give_is_not_taken_as_absent(
    file, status, hub, closed_port, tmp_path
):
    hub.statuses[file] = status

    online, offline = (command(tmp_path, it, "encode us/model") for it in (hub.port, closed_port))

    assert (online.returncode, offline.returncode) == (1, 1)
    assert f"the error {status}" in online.stderr
    assert "there is no network" in offline.stderr


def test_a_file_that_is_known_to_be_absent_stays_so_while_the_hub_fails(hub, tmp_path):
    ids = command(tmp_path, hub.port, "encode us/model").stdout
    hub.statuses.update({"tokenizer.json": 503, "added_tokens.json": 503})

    assert command(tmp_path, hub.port, "encode us/model").stdout.splitlines()[-1] == ids.strip()


@pytest.mark.parametrize("make", ["mkdir", "touch"])
def test_a_mistyped_path_is_not_sent_to_the_hub(make, hub, tmp_path):
    getattr(tmp_path / "us", make)()

    result = command(tmp_path, hub.port, "encode us/model")

    assert result.stderr.startswith("Error: Cannot read us/model: No such file")
    assert hub.requested == []


def test_a_cache_that_cannot_be_written_is_named(hub, tmp_path):
    (tmp_path / "hub").touch()

    result = command(tmp_path, hub.port, "encode us/model")

    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert f"to {tmp_path / 'hub'}" in result.stderr
    assert "Set HF_HUB_CACHE" in result.stderr
