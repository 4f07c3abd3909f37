"""An installation of facetrack, run through `manage.py` as a user would run it."""

import itertools
import os
import subprocess
import sys
from contextlib import suppress
from functools import cached_property

import httpx
import psutil
from websockets.sync.client import connect

from tests.harness.system import PATIENCE, free_port, wait_until
from tests.samples import PORTRAITS, ROOT

PASSWORD = "correct horse battery"
MANAGE = [sys.executable, str(ROOT / "manage.py")]


class Process(subprocess.Popen):
    """A running command, with its output in a file."""

    def __init__(self, command, log_path, **options):
        self.log_path = log_path
        with log_path.open("ab") as log:
            super().__init__(
                command, stdin=subprocess.DEVNULL, stdout=log, stderr=subprocess.STDOUT, **options
            )

    @property
    def log(self):
        return self.log_path.read_text(errors="replace")

    def wait_for_output(self, text):
        wait_until(lambda: text in self.log or self.poll() is not None, repr(text))
        assert text in self.log, self.log

    def children(self):
        return psutil.Process(self.pid).children(recursive=True)

    def stop(self):
        self.terminate()
        self.wait(PATIENCE)

    def kill_all(self):
        """SIGKILL for the process and its children, as in a power cut."""
        if self.poll() is None:
            children = self.children()
            self.kill()
            for child in children:
                with suppress(psutil.NoSuchProcess):
                    child.kill()
            self.wait()


class Product:
    """Keyword arguments are environment variables, such as `REDIS_URL`."""

    def __init__(self, folder, **environment):
        self.folder = folder
        self.data = folder / "data"
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.environment = {**os.environ, "FACETRACK_DATA": self.data, **environment}
        self.environment = {name: str(value) for name, value in self.environment.items()}
        for name in ("DJANGO_SETTINGS_MODULE", "DJANGO_ALLOW_ASYNC_UNSAFE"):
            self.environment.pop(name, None)
        self.processes = []
        self._clients = []
        self._sessions = {}
        self._numbers = itertools.count()

    # Commands

    def run(self, *arguments, check=True):
        """Run a command to its end. The result has `stdout`, `stderr` and `returncode`."""
        command = [*MANAGE, *map(str, arguments)]
        result = subprocess.run(command, env=self.environment, capture_output=True, text=True)
        assert not check or result.returncode == 0, result.stdout + result.stderr
        return result

    def spawn(self, *arguments, program=MANAGE, **options):
        """Start a command, such as `tracker`. It is killed when the product closes."""
        log_path = self.folder / f"{next(self._numbers)}-{arguments[0]}.log"
        command = [*program, *map(str, arguments)]
        self.processes.append(Process(command, log_path, env=self.environment, **options))
        return self.processes[-1]

    def start(self, *options, **spawn_options):
        """Start `serve`, as `self.server`. After a stop or a kill it has the same address."""
        self.server = self.spawn("serve", "--port", self.port, *options, **spawn_options)
        self.server.wait_for_output("is ready")
        return self

    @property
    def log(self):
        return "\n".join(f"--- {p.log_path.name}\n{p.log}" for p in self.processes)

    def close(self):
        for client in self._clients:
            client.close()
        for process in self.processes:
            process.kill_all()

    # Clients

    @cached_property
    def token(self):
        """The API token of the administrator `robot`."""
        return self.run("token", "robot").stdout.splitlines()[-1]

    @cached_property
    def api(self):
        return self.client(self.token)

    def client(self, token=None, **options):
        """An `httpx.Client` for paths on this server; without a token, it is nobody."""
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        client = httpx.Client(
            base_url=self.url, headers=headers, timeout=PATIENCE, trust_env=False, **options
        )
        self._clients.append(client)
        return client

    def socket(self, path, token=None, **options):
        """An open `websockets.sync` connection, by default with the administrator's token."""
        if "additional_headers" not in options:
            options["additional_headers"] = {"Authorization": f"Bearer {token or self.token}"}
        address = self.url.replace("http", "ws", 1) + path
        return connect(address, proxy=None, open_timeout=PATIENCE, max_size=None, **options)

    def add_user(self, username, role):
        user = {"username": username, "role": role, "password": PASSWORD}
        return self.api.post("/api/users", json=user).raise_for_status().json()["id"]

    def log_in(self, username, **options):
        """A client with a new session, which sends the CSRF token as the pages do."""
        client = self.client(**options)
        client.headers["Origin"] = self.url
        client.headers["X-CSRFToken"] = client.get("/login/").cookies["csrftoken"]
        answer = client.post("/login/", data={"username": username, "password": PASSWORD})
        assert answer.status_code == 302, answer.text
        client.headers["X-CSRFToken"] = client.cookies["csrftoken"]
        return client

    def session(self, role):
        """The shared session of a user who is named after `role`. Do not log it out."""
        if role not in self._sessions:
            self.add_user(role, role)
            self._sessions[role] = self.log_in(role)
        return self._sessions[role]

    # Shortcuts

    def enroll(self, name, portrait):
        """Enroll "collins" or "hopper" under `name`, and return the person's id."""
        fields = {"name": name, "consent": "true"}
        files = {"photo": PORTRAITS[portrait].read_bytes()}
        answer = self.api.post("/api/people", data=fields, files=files)
        assert answer.is_success, answer.text
        return answer.json()["id"]

    def add_camera(self, name="Door"):
        return self.api.post("/api/cameras", json={"name": name}).raise_for_status().json()["id"]

    def pair(self, camera):
        """The secret of a new pairing link."""
        link = self.api.post(f"/api/cameras/{camera}/pairing").raise_for_status().json()["url"]
        return link.split("/")[-2]

    def empty(self):
        """Delete every video, camera and person."""
        for path in ("/api/videos", "/api/cameras", "/api/people"):
            while items := self.api.get(path).json().get("items"):
                for item in items:
                    self.api.delete(f"{path}/{item['id']}").raise_for_status()
