"""The real download code, against a local stand-in for the hub."""

import hashlib
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.samples import SHARED, needs_shared
from tracking import hub
from tracking.backend import DeviceError
from tracking.engines import EngineError, engine_name, engine_stamp, load_engine


@pytest.fixture
def stand_in(monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            server.requests.append(self.headers)
            body = server.files.get(self.path)
            self.send_response(403 if body is None else 200)
            self.send_header("X-Repo-Commit", 40 * "a")
            self.send_header("ETag", hashlib.sha256(body or b"").hexdigest())
            self.send_header("Content-Length", str(len(body or b"")))
            self.end_headers()
            return body or b""

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

    def publish(model, body):
        server.files[f"/{model.repository}/resolve/main/{model.filename}"] = body

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.files, server.requests, server.publish = {}, [], publish
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()


@needs_shared
def test_downloaded_models_become_the_default_engine(stand_in, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "not-for-this-request")
    for model in hub.MODELS:
        stand_in.publish(model, (SHARED / "models" / model.filename).read_bytes())
    assert engine_name("auto", tmp_path) == "builtin"

    hub.download_models(tmp_path, stand_in.url)

    assert load_engine("auto", tmp_path).name == "neural"
    assert sorted(path.name for path in tmp_path.iterdir()) == [m.filename for m in hub.MODELS]
    assert not any("Authorization" in headers for headers in stand_in.requests)
    stand_in.requests.clear()
    hub.download_models(tmp_path, stand_in.url)
    assert not stand_in.requests


def test_a_file_with_another_checksum_is_not_kept(stand_in, tmp_path):
    stand_in.publish(hub.YUNET, b"something else")
    with pytest.raises(hub.HubError, match="checksum"):
        hub.download_models(tmp_path, stand_in.url)
    assert not list(tmp_path.iterdir())


def test_a_hub_that_refuses_or_never_answers_is_an_error(stand_in, tmp_path, monkeypatch):
    with pytest.raises(hub.HubError, match="403"):
        hub.download_models(tmp_path, stand_in.url)
    monkeypatch.setattr(hub, "REACH_TIMEOUT_S", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(hub.HubError):
        hub.download_models(tmp_path, f"http://127.0.0.1:{silent.getsockname()[1]}")


def test_what_cannot_be_loaded_names_the_cause(tmp_path):
    with pytest.raises(EngineError, match="download-models"):
        load_engine("neural", tmp_path)
    with pytest.raises(EngineError, match="one of"):
        load_engine("nueral", tmp_path)
    with pytest.raises(DeviceError, match="one of"):
        load_engine("builtin", tmp_path, "tpu")


def test_engines_with_different_vectors_have_different_stamps(tmp_path):
    assert engine_stamp("builtin", tmp_path) != engine_stamp("subspace", tmp_path)
