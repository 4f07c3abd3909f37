"""Chromium, with a file for its camera."""

import os

import cv2
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.harness.system import PATIENCE, find_program
from tests.samples import scene

DESKTOP = {"width": 1280, "height": 800}
PHONE = {"width": 390, "height": 800}

expect.set_options(timeout=PATIENCE * 1000)


def swaying(name="collins", frames=30):
    """Frames of one large face that moves a little, and ends where it began."""
    steps = [min(index, frames - index) for index in range(frames)]
    return [scene((name, 312 + step, 240, 190)) for step in steps]


def write_y4m(path, frames, rate=15):
    """The format that Chromium plays, in a loop, as its camera. Frames are BGR."""
    height, width = frames[0].shape[:2]
    with path.open("wb") as file:
        file.write(f"YUV4MPEG2 W{width} H{height} F{rate}:1 Ip A1:1 C420jpeg\n".encode())
        for frame in frames:
            file.write(b"FRAME\n" + cv2.cvtColor(frame, cv2.COLOR_BGR2YUV_I420).tobytes())
    return path


def launch_chromium(playwright, camera=None):
    """Without a y4m file for `camera`, the browser has none."""
    names = ("chromium", "chromium-browser", "google-chrome", "chrome")
    flags = ["--disable-quic", "--disable-gpu"]
    if camera:
        flags += [
            "--use-fake-device-for-media-stream",
            f"--use-file-for-fake-video-capture={camera}",
        ]
    program = os.environ.get("CHROMIUM") or find_program(*names)
    return playwright.chromium.launch(executable_path=program, args=flags)


class Pages:
    """Opens pages, each in a browser profile of its own, and collects their console errors."""

    def __init__(self, browser):
        self._browser = browser
        self._contexts = []
        self._errors = []
        self._expected = []

    def open(self, product, path=None, role="administrator", browser=None, **options):
        """A page logged in as `role`, or as nobody for None, that may use the camera.

        `options` go to Playwright's `new_context`: `color_scheme`, `viewport`, `permissions`...
        """
        defaults = {"base_url": product.url, "viewport": DESKTOP, "permissions": ["camera"]}
        context = (browser or self._browser).new_context(**{**defaults, **options})
        self._contexts.append(context)
        context.set_default_timeout(PATIENCE * 1000)
        context.on("console", self._note_message)
        context.on("weberror", lambda failure: self._errors.append(str(failure.error)))
        if role:
            cookies = product.session(role).cookies.items()
            context.add_cookies([{"name": n, "value": v, "url": product.url} for n, v in cookies])
        page = context.new_page()
        if path:
            page.goto(path)
        return page

    def expect_error(self, text):
        """Chromium logs each 4xx answer and lost socket: say which ones the test provokes."""
        self._expected.append(text)

    def close(self):
        errors = [e for e in self._errors if not any(text in e for text in self._expected)]
        for context in self._contexts:
            context.close()
        assert not errors, f"Console errors: {errors}"

    def _note_message(self, message):
        if message.type == "error":
            self._errors.append(f"{message.text} ({message.location['url']})")


def assert_accessible(page):
    """Fails on a serious or critical axe-core finding."""
    options = {"resultTypes": ["violations"]}
    findings = [
        f"{violation['id']}: {node['html'][:200]}: {node['failureSummary']}"
        for violation in Axe().run(page, options=options).response["violations"]
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"]
    ]
    assert not findings, "\n".join(findings)
