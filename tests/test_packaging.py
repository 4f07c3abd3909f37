import shutil
import subprocess
import sys
import tomllib

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.samples import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())


def pins(file):
    lines = (ROOT / file).read_text().splitlines()
    return {Requirement(line) for line in lines if line and not line.startswith("#")}


def unmet(wanted, file):
    versions = {canonicalize_name(p.name): next(iter(p.specifier)).version for p in pins(file)}
    return [
        str(each)
        for each in map(Requirement, wanted)
        if (version := versions.get(canonicalize_name(each.name))) is None
        or version not in each.specifier
    ]


def test_the_requirements_files_pin_what_the_package_asks_for():
    assert unmet(PROJECT["project"]["dependencies"], "requirements.txt") == []
    assert unmet(PROJECT["dependency-groups"]["dev"], "requirements-dev.txt") == []
    assert pins("requirements.txt") <= pins("requirements-dev.txt")


def test_run_py_sets_up_once_and_then_becomes_the_command(tmp_path):
    shutil.copy(ROOT / "run.py", tmp_path)
    (tmp_path / "requirements.txt").write_text("# Nothing, so that no index is needed.\n")
    (tmp_path / "manage.py").write_text("import sys; print(sys.prefix, *sys.argv[1:]); exit(7)")

    def run(*arguments):
        command = [sys.executable, tmp_path / "run.py", *arguments]
        return subprocess.run(command, capture_output=True, text=True)

    first, second = run("--port", "9"), run("token", "robot")
    assert first.stdout == f"{tmp_path / '.venv'} serve --port 9\n"
    assert "Installing" in first.stderr
    assert (second.stdout.split()[1:], second.stderr) == (["token", "robot"], "")
    assert second.returncode == 7
