"""Makes the README's screenshots from the `demo` command, with the sample clip as the webcam.

python -m benchmarks.screenshots docs/images
"""

import argparse
import io
import tempfile
from contextlib import closing
from pathlib import Path

import PIL.Image
from playwright.sync_api import Page, expect, sync_playwright

from tests.harness.browser import Pages, launch_chromium, write_y4m
from tests.harness.product import Product
from tracking.media import open_footage

# In this stretch of the sample clip both people are in view.
BOTH_IN_VIEW = slice(40, 60)


def save(page: Page, path: Path) -> None:
    PIL.Image.open(io.BytesIO(page.screenshot())).save(path, quality=85, method=6)


def camera_clip(product: Product, video: int) -> Path:
    original = product.api.get(f"/api/videos/{video}/original").content
    with open_footage(io.BytesIO(original)) as footage:
        frames = [frame.bgr.copy() for frame in footage][BOTH_IN_VIEW]
    return Path(write_y4m(product.folder / "camera.y4m", frames + frames[::-1]))


def take_all(product: Product, pages: Pages, video: int, folder: Path) -> None:
    page = pages.open(product, f"/videos/{video}/", color_scheme="light")
    expect(page.locator("#timeline")).to_contain_text("Grace Hopper")
    expect(page.locator("#player")).to_have_js_property("readyState", 4)
    page.evaluate("document.getElementById('player').currentTime = 3.5")
    page.wait_for_timeout(2000)
    save(page, folder / "video.webp")

    page = pages.open(product, "/", color_scheme="dark")
    page.get_by_role("button", name="Start this browser's camera").click()
    for name in ("Eileen Collins", "Grace Hopper"):
        expect(page.locator("#present")).to_contain_text(name)
    page.wait_for_timeout(5000)  # Until rates and delays have been measured.
    save(page, folder / "dashboard.webp")

    page.emulate_media(color_scheme="light")
    [person] = product.api.get("/api/people?q=Collins").json()["items"]
    page.goto(f"/people/{person['id']}/", wait_until="networkidle")
    save(page, folder / "person.webp")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch, closing(Product(Path(scratch))) as product:
        product.run("demo")
        product.start()
        video = product.api.get("/api/videos").json()["items"][0]["id"]
        clip = camera_clip(product, video)
        with sync_playwright() as playwright, closing(launch_chromium(playwright, clip)) as browser:
            take_all(product, Pages(browser), video, folder)


if __name__ == "__main__":
    main()
