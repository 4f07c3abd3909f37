"""The Compose file's commands and health checks, run as plain processes."""

import subprocess
import sys

import yaml

from tests.harness.contents import NAME, fill
from tests.harness.system import PATIENCE
from tests.samples import ROOT

SERVICES = yaml.safe_load((ROOT / "docker/compose.yaml").read_text())["services"]
PUBLIC_HOST = "faces.example.org"


def test_every_service_has_a_health_check_and_no_password_has_a_default():
    for service in SERVICES.values():
        assert service["healthcheck"]["test"]
        for name, value in service["environment"].items():
            if "PASSWORD" in name or name in ("DATABASE_URL", "REDIS_URL"):
                assert "_PASSWORD" in value
                assert ":-" not in value
    assert [name for name, service in SERVICES.items() if "ports" in service] == ["proxy"]


def test_the_services_work_together_behind_an_https_proxy(new_product, postgres, redis_server):
    product = new_product(
        FACETRACK_URL=f"https://{PUBLIC_HOST}",
        FORWARDED_ALLOW_IPS=SERVICES["web"]["environment"]["FORWARDED_ALLOW_IPS"],
        DATABASE_URL=postgres.new_database(),
        REDIS_URL=redis_server.url,
    )

    def locally(words):
        return [w.replace("0.0.0.0", "127.0.0.1").replace("8000", str(product.port)) for w in words]

    own = {name: s for name, s in SERVICES.items() if "build" in s and "profiles" not in s}
    running = {name: product.spawn(*locally(service["command"])) for name, service in own.items()}
    running["web"].wait_for_output(f"https://{PUBLIC_HOST}/setup/")
    assert running["web"].children() == []

    for _, program, *arguments in {tuple(s["healthcheck"]["test"]) for s in own.values()}:
        if program == "facetrack":
            product.run(*arguments)
        else:
            subprocess.run([sys.executable, *locally(arguments)], check=True)

    assert product.client().get("/login/").headers["Location"] == f"https://{PUBLIC_HOST}/login/"
    product.api.headers.update({"Host": PUBLIC_HOST, "X-Forwarded-Proto": "https"})
    video = fill(product)["video_id"]
    assert NAME in product.api.get(f"/api/videos/{video}/faces.csv").text

    for process in running.values():
        process.terminate()
    assert [process.wait(PATIENCE) for process in running.values()] == [0] * len(running)
    assert "Traceback" not in product.log
