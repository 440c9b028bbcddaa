"""Against a stand-in for the Hub, on this machine."""

import hashlib
import os
import socket
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

import workbench


@pytest.fixture
def hub(tokenizer, tmp_path):
    files = workbench.export(tokenizer, tmp_path / "served", "gpt2").files
    served = {f"/us/model/resolve/main/{file.name}": file.read_bytes() for file in files}
    served["/us/model/resolve/main/tokenization_custom.py"] = b"raise SystemExit"
    requested = []

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            requested.append(self.path)
            data, name = served.get(self.path), self.path.split("/")[2]
            status, code = {"gated": (401, "GatedRepo"), "absent": (404, "RepoNotFound")}.get(
                name, (404, "EntryNotFound") if data is None else (200, "")
            )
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
        thread = Thread(target=server.serve_forever)
        thread.start()
        yield server.server_port, requested
        server.shutdown()
        thread.join()


def command(folder, port, words):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    environment |= {
        "HF_ENDPOINT": f"http://127.0.0.1:{port}",
        "HF_HOME": str(folder / f"hub-{port}"),
    }
    environment |= {"NO_PROXY": "127.0.0.1", "HF_HUB_DISABLE_TELEMETRY": "1"}
    # The library waits for 23 seconds in all between its attempts.
    program = "import runpy, time; time.sleep = lambda _: None; runpy.run_module('workbench')"
    arguments = [sys.executable, "-c", program, *words.split()]
    return subprocess.run(
        arguments, input="the cat", capture_output=True, text=True, env=environment, cwd=folder
    )


@pytest.fixture
def closed_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


def test_an_import_fetches_only_data_and_then_works_offline(hub, closed_port, tokenizer, tmp_path):
    port, requested = hub

    imported = command(tmp_path, port, "import us/model --project p.tokproj")
    offline = command(tmp_path, closed_port, "encode model --project p.tokproj")

    assert imported.returncode == 0, imported.stderr
    assert not any(path.endswith(".py") for path in requested)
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
    result = command(tmp_path, hub[0], f"import {name} --project p.tokproj")

    assert result.returncode == 1
    assert cause in result.stderr
    assert "Traceback" not in result.stderr
    assert not (tmp_path / "p.tokproj").exists()


def test_no_network_is_named(closed_port, tmp_path):
    assert "there is no network" in command(tmp_path, closed_port, "encode us/model").stderr
