"""Private Redis and PostgreSQL servers, from the system's programs."""

import itertools
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import psycopg
import redis

from tests.harness.system import PATIENCE, find_program, free_port, wait_until


class _Server:
    """`stop` and `start` keep the port, as a restart would."""

    stop_signal = signal.SIGTERM
    owner = {}

    def __init__(self):
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="facetrack-service-"))

    def start(self):
        self.process = subprocess.Popen(
            self.command, cwd=self.folder, stdout=subprocess.DEVNULL, **self.owner
        )
        wait_until(self.answers, type(self).__name__)

    def stop(self):
        self.process.send_signal(self.stop_signal)
        self.process.wait(PATIENCE)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()
        shutil.rmtree(self.folder)


class RedisServer(_Server):
    """Saves nothing, so a restart loses every key and queued message."""

    def __init__(self):
        program = find_program("redis-server", "valkey-server")
        super().__init__()
        self.command = [program, "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def answers(self):
        try:
            with redis.Redis(port=self.port, host="127.0.0.1", retry=None) as client:
                return client.ping()
        except redis.ConnectionError:
            return False


class PostgresServer(_Server):
    stop_signal = signal.SIGINT  # A fast shutdown, which does not wait for clients.

    def __init__(self):
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
        programs = Path(find_program("initdb", folders=debian)).resolve().parent
        super().__init__()
        if hasattr(os, "geteuid") and os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            self.owner = {"user": "nobody"}
            shutil.chown(self.folder, "nobody")
        options = "--username=facetrack --auth=trust --encoding=UTF8 --locale=C.UTF-8 --no-sync"
        subprocess.run(
            [programs / "initdb", *options.split(), "cluster"],
            cwd=self.folder,
            stdout=subprocess.DEVNULL,
            check=True,
            **self.owner,
        )
        options = f"-D cluster -F -h 127.0.0.1 -p {self.port} --unix_socket_directories="
        self.command = [programs / "postgres", *options.split(), "--log_min_messages=panic"]
        self._numbers = itertools.count()

    def new_database(self):
        """The URL of an empty database."""
        name = f"test{next(self._numbers)}"
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def answers(self):
        try:
            psycopg.connect(self._url("postgres")).close()
        except psycopg.OperationalError:
            return False
        return True

    def _url(self, database):
        return f"postgres://facetrack@127.0.0.1:{self.port}/{database}"
