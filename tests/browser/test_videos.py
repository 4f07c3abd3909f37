"""Uploading a video and reviewing its results, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from tests.facetrack_web.videos.uploading import analyzed, long_clip, meeting, table
from tests.harness.browser import PHONE, assert_accessible
from tests.harness.system import wait_until
from tracking.media import open_video

# The middle of what is drawn below the labels, in the video's 320 pixels.
DRAWN_MIDDLE = """canvas => {
    const {width, height} = canvas;
    const line = canvas.getContext("2d").getImageData(0, 0.55 * height, width, 1).data;
    const inked = [...Array(width).keys()].filter((x) => line[4 * x + 3] > 200);
    return inked.length ? (160 * (inked[0] + inked.at(-1) + 1)) / width : 0;
}"""


@pytest.fixture
def choose(tmp_path):
    def choose_files(page, files):
        for name, content in files.items():
            (tmp_path / name).write_bytes(content)
        page.locator("#files").set_input_files([tmp_path / name for name in files])

    return choose_files


def open_results(pages, product, path, **options):
    page = pages.open(product, f"{path.removeprefix('/api')}/", **options)
    wait_until(lambda: page.locator("video").evaluate("video => video.videoWidth"), "a picture")
    return page


def download(page, control):
    with page.expect_download() as started:
        control.click()
    return started.value


def assert_overlay_in_step(page, rows):
    """The face moves a pixel a frame, so a box from another frame would be in another place."""
    for frame in (15, 3, 26, 48):
        shown = [row for row in rows if int(row["frame"]) == frame]
        time = float(shown[0]["time"]) if shown else frame / 25
        page.locator("video").evaluate(f"video => video.currentTime = {time + 0.02}")
        edges = [float(row["x"]) + side * float(row["w"]) for row in shown for side in (0, 1)]
        expected = pytest.approx((min(edges) + max(edges)) / 2 if shown else 0, abs=0.6)
        wait_until(
            lambda expected=expected: page.locator("#overlay").evaluate(DRAWN_MIDDLE) == expected,
            f"the boxes of frame {frame}",
        )


def test_upload_several_then_cancel_retry_and_delete(pages, product, choose):
    page = pages.open(product, "/videos/", role="operator")
    expect(page.get_by_text("No videos yet")).to_be_visible()
    pages.expect_error("422")
    choose(page, {"long.ts": long_clip(40_000), "notes.mp4": b"Dear diary"})
    long, short = (page.locator("#videos li", has_text=name) for name in ("long.ts", "<b>x"))

    expect(page.get_by_role("alert")).to_contain_text("not a video")
    expect(long).to_contain_text(re.compile(r"Analyzing\d+% · .* left"))
    choose(page, {"<b>x.mp4": meeting()})
    expect(short).to_contain_text("Queued")
    assert_accessible(page)

    page.get_by_role("button", name="Dismiss notes.mp4").click()
    page.get_by_role("button", name="Cancel <b>x.mp4").click()
    expect(short).to_contain_text("Cancelled")
    page.get_by_role("button", name="Delete long.ts").click()
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(long).to_have_count(0)
    page.get_by_role("button", name="Retry <b>x.mp4").click()
    expect(short).to_contain_text("No one was named")
    page.get_by_role("searchbox").fill("another")
    expect(page.get_by_text("No video matches")).to_be_visible()
    expect(page.locator("#uploads li")).to_have_count(0)


def test_an_upload_can_be_cancelled(pages, product, choose):
    page = pages.open(product, "/videos/", role="operator")
    slow = {"offline": False, "latency": 0, "downloadThroughput": -1, "uploadThroughput": 200_000}
    page.context.new_cdp_session(page).send("Network.emulateNetworkConditions", slow)
    choose(page, {"long.ts": long_clip(40_000)})
    expect(page.locator("#uploads")).to_contain_text(re.compile(r"Uploading\d+% · .* left"))
    page.get_by_role("button", name="Cancel the upload of long.ts").click()
    expect(page.locator("#uploads li")).to_have_count(0)
    assert product.api.get("/api/videos").json()["items"] == []


def test_review_download_and_name_again(pages, product, choose):
    product.enroll("<b>Eileen</b>", "collins")
    page = pages.open(product, "/videos/", role="operator")
    choose(page, {"Réunion.mp4": meeting()})
    page.get_by_role("link", name="Réunion.mp4").click()
    lanes = page.locator("#timeline li")
    expect(lanes).to_contain_text(["<b>Eileen</b>", "Unknown"])

    csv = download(page, page.get_by_role("link", name="CSV"))
    assert csv.suggested_filename == "Réunion-faces.csv"
    assert_overlay_in_step(page, table(csv.path().read_text()))
    assert page.locator("video").get_attribute("src").endswith("/original")

    bar, video = lanes.locator(".lane-bar").last, page.locator("video")
    bar.click(position={"x": bar.bounding_box()["width"] / 4, "y": 10})
    assert video.evaluate("video => video.currentTime") == pytest.approx(0.5, abs=0.02)
    bar.press("ArrowRight")
    assert 1.2 <= video.evaluate("video => video.currentTime") <= 1.61
    assert_accessible(page)

    product.enroll("Grace Hopper", "hopper")
    page.get_by_role("button", name="Name again").click()
    expect(lanes).to_contain_text(["<b>Eileen</b>", "Grace Hopper"])
    with open_video(download(page, page.get_by_role("button", name="Annotated MP4")).path()) as mp4:
        assert len(list(mp4)) == 50
    sequence = download(page, page.get_by_role("link", name="face sequence of track 1"))
    assert sequence.suggested_filename == "Réunion-track-1.zip"


@pytest.mark.parametrize(("container", "codec"), [("avi", "mpeg4"), ("mp4", "libx265")])
def test_a_video_that_the_browser_cannot_play_gets_a_copy(pages, product, container, codec):
    path = analyzed(product, meeting(container, codec))
    assert product.api.get(path).json()["copies"] == {}
    page = open_results(pages, product, path, role="viewer", viewport=PHONE, color_scheme="dark")

    assert_overlay_in_step(page, table(product.api.get(f"{path}/faces.csv").text))
    expect(page.get_by_role("button", name=re.compile("Delete|Name again"))).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert_accessible(page)
