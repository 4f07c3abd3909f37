import re
from contextlib import closing

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from tests.facetrack_web.live.streaming import showing
from tests.facetrack_web.videos.uploading import analyzed
from tests.harness.browser import PHONE, assert_accessible, launch_chromium, write_y4m
from tests.harness.system import wait_until
from tests.tracking.pose.turning import turn, turn_video, turned


@pytest.fixture(scope="module")
def browser(playwright, tmp_path_factory):
    """Its camera shows a head that keeps turning from side to side."""
    clip = write_y4m(tmp_path_factory.mktemp("camera") / "turn.y4m", turn(frames=60))
    with closing(launch_chromium(playwright, clip)) as chromium:
        yield chromium


def drawing(canvas):
    return canvas.evaluate("canvas => canvas.toDataURL()")


def live_yaw(page):
    return int(re.search(r"−?\d+", page.locator(".live").first.inner_text())[0].replace("−", "-"))


def pick_person(scope, person):
    search = scope.get_by_label("Whose head is it?")
    search.focus()
    expect(scope.locator("datalist option")).to_have_count(1)
    search.fill(f"<b>x</b> ({person})")


def test_the_generic_eigenspace_is_explored(product, pages):
    page = pages.open(product, "/pose/", role="viewer")
    expect(page.get_by_role("img", name="Eigen-image")).to_have_count(10)
    intensity, gabor = page.locator("canvas").all()
    caption = page.locator(".pointed").last
    expect(caption).to_have_text("yaw 0°")

    before = drawing(intensity), drawing(gabor)
    gabor.press("ArrowLeft")
    assert drawing(intensity) != before[0] and drawing(gabor) != before[1]
    box, seen = gabor.bounding_box(), set()
    for share in np.linspace(0.2, 0.8, 7):
        for height in (0.35, 0.5, 0.65):
            page.mouse.move(box["x"] + share * box["width"], box["y"] + height * box["height"])
            seen.add((caption.inner_text(), caption.locator("img").get_attribute("src")))
    assert len(seen) > 2
    pointed = drawing(intensity)
    page.mouse.down()
    page.mouse.move(box["x"] + 20, box["y"] + 20)
    page.mouse.up()
    assert drawing(intensity) != pointed
    page.get_by_role("slider").first.press("End")
    expect(caption).to_have_text("yaw 90°")

    page.get_by_label("Project another sequence").select_option("fan")
    expect(caption).to_contain_text("distance")
    assert_accessible(page)
    page.get_by_role("button", name="Remove A desk fan").click()
    expect(caption).to_have_text("yaw 0°")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download .npz").click()
    assert np.load(download.value.path())["gabor_components"].shape == (10, 4096)


def test_a_live_face_moves_along_the_curve(product, pages):
    camera = product.add_camera()
    page = pages.open(product, "/pose/", viewport=PHONE, color_scheme="dark")
    page.get_by_label("Live face").select_option("webcam")
    expect(page.locator(".live").first).to_be_visible()
    wait_until(lambda: live_yaw(page) < -15, "a turn to one side")
    wait_until(lambda: live_yaw(page) > 15, "a turn to the other")
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]

    page.get_by_label("Live face").select_option(label="Door")
    expect(page.locator(".live").first).to_be_hidden()
    with showing(product, camera, cv2.imencode(".jpg", turned("collins", 45))[1].tobytes()):
        expect(page.locator(".live").first).to_be_visible()
        assert live_yaw(page) > 5


def test_a_guided_recording_ends_in_its_own_eigenspace(product, pages):
    person = product.enroll("<b>x</b>", "collins")
    page = pages.open(product, "/pose/record/", role="operator")
    pick_person(page, person)
    expect(page.get_by_role("status").first).to_contain_text("Press Start")
    assert_accessible(page)
    page.get_by_role("button", name="Start recording").click()
    expect(page).to_have_url(re.compile(r"/pose/\d+/$"))
    expect(page.locator("canvas")).to_have_count(2)
    expect(page.locator("#space option:checked")).to_contain_text("<b>x</b>, eigenspace")


def test_sequences_are_uploaded_picked_combined_and_deleted(product, pages):
    person = product.enroll("<b>x</b>", "collins")
    analyzed(product, turn_video())
    page = pages.open(product, "/pose/library/", role="operator")
    expect(page.get_by_text("No sequences yet")).to_be_visible()
    dialog, rows = page.get_by_role("dialog"), page.locator("#sequences > li")

    for video, outcome in [(turn_video(reach=5), "turns too little"), (turn_video(), " frames")]:
        page.get_by_role("button", name="Upload a video").click()
        file = {"name": "turn.mp4", "mimeType": "video/mp4", "buffer": video}
        dialog.get_by_label("Video").set_input_files(file)
        pick_person(dialog, person)
        dialog.get_by_role("button", name="Upload").click()
        expect(rows.first).to_contain_text(outcome)
    page.get_by_role("button", name="Pick a track").click()
    dialog.get_by_role("radio").check()
    assert_accessible(page)
    dialog.get_by_role("button", name="Add the sequence").click()

    expect(rows.locator("input:enabled")).to_have_count(2)
    for box in rows.locator("input:enabled").all():
        box.check()
    page.get_by_role("button", name="Build an eigenspace").click()
    dialog.get_by_label("Gabor faces").check()
    dialog.get_by_role("button", name="Build").click()
    expect(page.get_by_role("link", name="Explore eigenspace")).to_be_visible()
    expect(page.locator("#spaces")).to_contain_text("Mean of 2 sequences of <b>x</b>")
    assert_accessible(page)

    rows.first.get_by_role("button", name="Delete").click()
    dialog.get_by_role("button", name="Delete").click()
    expect(page.locator("#spaces strong")).to_have_text("<b>x</b>")
    page.get_by_role("link", name="Explore eigenspace").click()
    expect(page.get_by_role("heading", name=re.compile("faces$"))).to_have_text(["Gabor faces"])
