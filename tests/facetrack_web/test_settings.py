import os
import stat

import pytest

from facetrack_web.operations.housekeeping import remove_abandoned_uploads
from tests.harness.system import PATIENCE, free_port
from tests.samples import PORTRAITS


def test_commands_can_start_together_on_an_empty_data_folder(new_product):
    product = new_product()
    commands = [product.spawn("token", f"robot{number}") for number in range(3)]
    assert [command.wait(PATIENCE) for command in commands] == [0, 0, 0]
    assert all(command.log.startswith("ft_") for command in commands)


@pytest.mark.skipif(os.name != "posix", reason="needs Unix permissions")
def test_the_data_folder_is_its_owners_alone(product):
    product.enroll("Eileen Collins", "collins")
    paths = [product.data, *product.data.rglob("*")]
    assert any(path.suffix == ".jpg" for path in paths)
    shared = stat.S_IRWXG | stat.S_IRWXO
    assert [path for path in paths if path.exists() and path.stat().st_mode & shared] == []


def test_the_https_set_up_passes_the_deployment_check(new_product):
    product = new_product(FACETRACK_URL="https://faces.example.org")
    result = product.run("check", "--deploy", "--fail-level", "WARNING")
    assert "no issues (0 silenced)" in result.stdout


def test_the_models_match_their_migrations(new_product):
    assert "No changes" in new_product().run("makemigrations", "--check").stdout


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("FACETRACK_ENGINE", "best"),
        ("FACETRACK_URL", "faces.example.org"),
        ("FACETRACK_SIGHTING_DAYS", "-1"),
        ("DATABASE_URL", "nonsense"),
        ("REDIS_URL", "localhost"),
    ],
)
def test_a_wrong_setting_is_named_without_a_traceback(new_product, name, value):
    result = new_product(**{name: value}).run("token", "robot", check=False)
    assert result.returncode == 1
    assert result.stderr.startswith(name)


def test_another_host_name_is_refused_with_advice(shared_product):
    answer = shared_product.client().get("/login/", headers={"Host": "elsewhere.example"})
    assert answer.status_code == 400
    assert "FACETRACK_URL" in answer.text


def test_a_folder_that_all_users_share_is_not_taken_over(new_product, tmp_path):
    tmp_path.chmod(0o1777)
    result = new_product(FACETRACK_DATA=tmp_path).run("token", "robot", check=False)
    assert result.stderr.startswith("FACETRACK_DATA")
    assert stat.S_IMODE(tmp_path.stat().st_mode) == 0o1777


def test_no_library_keeps_telemetry_outside_the_data_folder(new_product, tmp_path):
    """Left to itself, ONNX Runtime stores a device id and a queue of reports in the home folder."""
    nowhere = f"http://127.0.0.1:{free_port()}"
    product = new_product(HOME=tmp_path, XDG_CACHE_HOME=tmp_path, https_proxy=nowhere)
    # It also stays quiet where it takes the machine for a build server.
    for name in ("ORT_DISABLE_TELEMETRY", "CI"):
        product.environment.pop(name, None)
    product.run("enroll", PORTRAITS["hopper"])
    assert list(tmp_path.iterdir()) == []


def test_housekeeping_removes_abandoned_uploads_and_nothing_else(settings, tmp_path):
    settings.FILE_UPLOAD_TEMP_DIR = tmp_path
    for name in ("tmpold.upload.mp4", "notes.txt", "tmpnew.upload.jpg"):
        (tmp_path / name).touch()
        if "new" not in name:
            os.utime(tmp_path / name, (0, 0))
    remove_abandoned_uploads()
    assert {path.name for path in tmp_path.iterdir()} == {"notes.txt", "tmpnew.upload.jpg"}
