import shutil
import signal
import ssl
import subprocess
import sys
from collections import Counter
from zipfile import ZipFile

import psutil
import pytest
from prometheus_client.parser import text_string_to_metric_families

from facetrack_web.videos.models import Video
from tests.facetrack_web.live.streaming import jpeg_of, showing
from tests.harness.contents import analyzed_video
from tests.harness.system import PATIENCE, wait_until
from tests.samples import ROOT, SHARED, needs_shared


def workers_of(product):
    wait_until(lambda: len(product.server.children()) == 2, "two workers")
    return product.server.children()


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_crashed_worker_is_replaced_and_ctrl_c_stops_everything(new_product):
    product = new_product().start()
    for crashed in workers_of(product):
        crashed.kill()
    product.server.wait_for_output("restarting it")
    assert analyzed_video(product)
    workers = workers_of(product)

    product.server.send_signal(signal.SIGINT)
    assert product.server.wait(PATIENCE) == 0
    assert all(map(has_ended, workers))
    assert "Traceback" not in product.server.log


def test_without_the_hub_it_says_so_and_its_workers_die_with_it(new_product, tmp_path):
    product = new_product(FACETRACK_ENGINE="auto", FACETRACK_MODELS=tmp_path).start()
    assert "Engine: builtin" in product.server.log
    assert "download-models" in product.server.log

    workers = workers_of(product)
    product.server.kill()
    wait_until(lambda: all(map(has_ended, workers)), "the orphans to end")


@needs_shared
def test_models_in_a_folder_need_no_hub(new_product):
    product = new_product(FACETRACK_ENGINE="auto", FACETRACK_MODELS=SHARED / "models").start()
    assert "Engine: neural" in product.server.log
    assert "Downloading" not in product.server.log


@pytest.mark.parametrize("command", ["serve", "download-models"])
def test_insisting_on_models_out_of_reach_is_a_clear_error(new_product, tmp_path, command):
    product = new_product(FACETRACK_ENGINE="neural", FACETRACK_MODELS=tmp_path)
    result = product.run(command, check=False)
    assert result.returncode == 1
    assert "Could not download" in result.stdout + result.stderr
    assert "Traceback" not in result.stderr


def test_a_port_in_use_is_a_clear_error(new_product, shared_product):
    result = new_product().run("serve", "--port", shared_product.port, check=False)
    assert result.returncode != 0
    assert "--port" in result.stderr
    assert "Traceback" not in result.stderr


def test_https_uses_a_certificate_for_its_address_and_secure_cookies(new_product):
    product = new_product().start("--https")
    product.url = product.url.replace("http", "https")
    assert f"ready at {product.url}/" in product.server.log
    (certificate,) = product.data.glob("*.pem")
    trust = ssl.create_default_context(cafile=certificate)

    assert "Secure" in product.client(verify=trust).get("/login/").headers["Set-Cookie"]
    api = product.client(product.token, verify=trust)
    camera = api.post("/api/cameras", json={"name": "Phone"}).json()["id"]
    with product.socket(f"/ws/cameras/{camera}/", ssl=trust, origin=product.url) as socket:
        assert socket.ping().wait(PATIENCE)


def test_a_built_wheel_serves_outside_the_checkout(new_product, tmp_path):
    source = tmp_path / "source"
    shutil.copytree(
        ROOT, source, ignore=shutil.ignore_patterns(".*", "__pycache__", "build", "data")
    )
    build = "from setuptools.build_meta import build_wheel; build_wheel('.')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True, capture_output=True)
    with ZipFile(next(source.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "installed")

    product = new_product(PYTHONPATH=tmp_path / "installed")
    product.start(program=[sys.executable, "-m", "facetrack_web"], cwd=product.folder)
    assert product.client().get("/login/").status_code == 200
    assert product.client().get("/static/css/base.css").status_code == 200
    assert product.enroll("Grace Hopper", "hopper")


def metrics_of(product):
    """Each metric's sum over its labels."""
    totals = Counter()
    for family in text_string_to_metric_families(product.api.get("/metrics").text):
        for sample in family.samples:
            totals[sample.name] += sample.value
    return totals


def test_health_and_metrics(either_mode):
    nobody = either_mode.client()
    assert nobody.get("/healthz").json() == {"alive": True}
    assert all(nobody.get("/readyz").json().values())
    assert nobody.get("/metrics").status_code == 401
    before = metrics_of(either_mode)

    def counted_a_track():
        now = metrics_of(either_mode)
        totals = "facetrack_frames_total", "facetrack_frame_delay_seconds_sum"
        return all(now[name] > before[name] for name in totals) and now["facetrack_tracks"] == 1

    with showing(either_mode, either_mode.add_camera(), jpeg_of("collins")):
        wait_until(counted_a_track, "frames, their delay and a track")
    assert "facetrack_frames_dropped_total" in metrics_of(either_mode)


def test_the_queue_depth_counts_waiting_jobs(client_as):
    for status in ("queued", "queued", "running", "done"):
        Video.objects.create(status=status, size=1, sizes=[], rate=1)
    text = client_as("viewer").get("/metrics").text
    assert 'facetrack_queue_depth{queue="videos"} 2.0' in text
    assert 'facetrack_jobs_running{queue="videos"} 1.0' in text
