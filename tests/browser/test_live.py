"""The camera page, the dashboard and the history, in Chromium with a fake camera."""

import csv
import re
from contextlib import closing

from playwright.sync_api import expect

from facetrack_web.live.protocol import unpack_view
from tests.facetrack_web.live.streaming import jpeg_of, showing, sightings, streaming
from tests.harness.browser import PHONE, assert_accessible, launch_chromium
from tests.harness.system import PATIENCE, wait_until

NAME = "<b>Eileen</b> Collins"
IS_PAINTED = """(canvas) => canvas.getContext("2d")
    .getImageData(canvas.width / 2, canvas.height / 2, 1, 1).data[3] > 0"""
# A test's tabs are always visible, so this takes away what a hidden one loses.
HIDE = """() => {
    Object.defineProperty(document, "hidden", {value: true});
    setTimeout = setInterval = requestAnimationFrame = () => 0;
}"""
SIDES_WITH_A_FACE = """async (mirrored) => {
    const {Overlay} = await import("/static/js/overlay.js");
    const canvas = document.querySelector("canvas"), overlay = new Overlay(canvas);
    const face = {track: 1, x: 100, y: 190, w: 120, h: 100, yaw: 0, pitch: 0};
    overlay.draw({width: 640, height: 480, faces: [face], mirrored});
    const at = (share) => ({offsetX: share * canvas.clientWidth, offsetY: canvas.clientHeight / 2});
    return [0.28, 0.72].map((share) => overlay.faceAt(at(share)) === face);
}"""


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_a_camera_page_streams_and_another_browser_watches(product, pages):
    product.enroll(NAME, "collins")
    camera = pages.open(product, "/cameras/?start=1", role="operator")
    expect(camera.locator("#faces")).to_have_text(NAME)
    expect(camera.locator("#rate")).to_have_text(re.compile(r"\d+ fps"))
    expect(camera.locator("#delay")).to_have_text(re.compile(r"\d+ ms"))
    wait_until(lambda: camera.locator("canvas").evaluate(IS_PAINTED), "the overlay")
    assert_accessible(camera)

    dashboard = pages.open(product, "/", role="viewer", color_scheme="dark")
    expect(dashboard.locator("#present")).to_contain_text(NAME)
    expect(dashboard.locator("#feed")).to_contain_text(f"{NAME} arrived")
    expect(dashboard.locator("#trackers")).to_contain_text(product.environment["FACETRACK_ENGINE"])
    dashboard.get_by_role("switch").check()
    row = dashboard.locator("#wall").get_by_role("button", name=NAME)
    expect(row).to_contain_text(re.compile(r"#\d+.*\d+%yaw"))
    assert dashboard.locator("#wall canvas").evaluate(IS_PAINTED)
    assert_accessible(dashboard)

    click(dashboard, "Enlarge Webcam")
    expect(dashboard.locator("#wall > .enlarged")).to_have_count(1)
    row.click()
    for picture in ("Evidence", "Pose", "Rectified face", "Lighting only", "Identity only"):
        expect(dashboard.get_by_role("dialog").get_by_role("img", name=picture)).to_be_visible()
    assert_accessible(dashboard)
    click(dashboard, "Close")

    dashboard.goto("/cameras/")
    wait_until(lambda: dashboard.locator("#cameras canvas").evaluate(IS_PAINTED), "the preview")
    dashboard.get_by_role("img", name="Live picture of Webcam").click(force=True)
    expect(dashboard.locator("#wall > .enlarged")).to_contain_text(NAME)

    click(camera, "Stop")
    expect(dashboard.locator("#feed li").first).to_contain_text(f"{NAME} left")
    expect(dashboard.locator("#present")).to_contain_text("Nobody is in view")
    expect(dashboard.locator("#wall")).to_contain_text("Offline")


def test_one_click_streams_from_the_dashboard_and_the_stream_follows_the_tab(product, pages):
    person = product.enroll("Eileen Collins", "collins")
    page = pages.open(product, "/", role="operator", viewport=PHONE)
    expect(page.get_by_text("No cameras yet")).to_be_visible()
    click(page, "Start this browser's camera")
    expect(page.locator("#wall")).to_contain_text("Eileen Collins")

    (camera,) = product.api.get("/api/cameras").json()["items"]
    page.goto(f"/cameras/{camera['id']}/")
    expect(page.locator("#faces")).to_have_text("Eileen Collins")
    page.get_by_role("link", name="Dashboard", exact=True).click()
    expect(page.locator("#wall")).to_contain_text("Eileen Collins")

    pages.expect_error("/thumbnail")
    product.api.delete(f"/api/people/{person}")
    expect(page.locator("main")).not_to_contain_text("Eileen Collins")


def test_cameras_are_added_renamed_paired_and_removed(product, pages):
    page = pages.open(product, "/cameras/", role="operator")
    click(page, "Add a camera")
    page.get_by_label("Name", exact=True).fill("Door")
    click(page, "Add")
    click(page, "Rename Door")
    page.get_by_label("Name", exact=True).fill("Café <i>")
    click(page, "Save")
    expect(page.get_by_role("heading", name="Café <i>")).to_be_visible()

    click(page, "Pair a device")
    expect(page.get_by_alt_text("QR code")).to_be_visible()
    assert_accessible(page)
    phone = pages.open(product, page.get_by_label("Pairing link").input_value(), role=None)
    expect(phone.locator("#faces")).to_have_text("1")
    assert_accessible(phone)
    click(page, "Close")
    click(page, "Revoke pairing")
    click(page, "Revoke")
    expect(phone.get_by_role("alert")).to_contain_text("pairing was revoked")

    click(page, "Remove Café <i>")
    click(page, "Remove")
    expect(page.get_by_text("No cameras yet")).to_be_visible()


def test_the_older_of_two_browsers_is_told_and_stays_away(product, pages):
    address = f"/cameras/{product.add_camera()}/?start=1"
    older = pages.open(product, address)
    expect(older.locator("#state")).to_have_text("Live")
    newer = pages.open(product)
    # As in Firefox and Safari, which take frames on a timer.
    newer.add_init_script("delete window.MediaStreamTrackProcessor")
    newer.goto(address)
    expect(older.get_by_role("alert")).to_contain_text("taken over")
    expect(newer.locator("#faces")).to_have_text("Unknown")
    expect(newer.get_by_text("Keep this tab visible")).to_be_visible()
    expect(older.locator("#state")).to_have_text("Stopped")


def test_a_chosen_size_reaches_the_server_and_a_hidden_tab_streams_on(product, pages):
    camera = product.add_camera()
    page = pages.open(product, f"/cameras/{camera}/?start=1")
    expect(page.locator("#state")).to_have_text("Live")
    page.get_by_label("Size").select_option("320x240")
    page.get_by_label("Mirror the picture").uncheck()
    expect(page.locator("video")).not_to_have_class("mirrored")

    def width():
        viewer.send("{}")
        return unpack_view(viewer.recv(PATIENCE))[0]["width"]

    with product.socket(f"/ws/cameras/{camera}/view/") as viewer:
        wait_until(lambda: width() == 320)
        page.evaluate(HIDE)
        assert {width() for _ in range(10)} == {320}


def test_a_box_is_mirrored_with_its_face(product, pages):
    page = pages.open(product, f"/cameras/{product.add_camera()}/")
    assert page.evaluate(SIDES_WITH_A_FACE, False) == [True, False]
    assert page.evaluate(SIDES_WITH_A_FACE, True) == [False, True]


def test_a_camera_that_cannot_be_opened_is_explained(product, pages, playwright):
    address = f"/cameras/{product.add_camera()}/?start=1"
    refused = pages.open(product, address, permissions=[])
    expect(refused.get_by_role("alert")).to_contain_text("refused permission")

    insecure = pages.open(product)
    insecure.add_init_script("Object.defineProperty(window, 'isSecureContext', {value: false})")
    insecure.goto(address)
    expect(insecure.get_by_role("alert")).to_contain_text("only on HTTPS")

    with closing(launch_chromium(playwright)) as without_camera:
        missing = pages.open(product, address, browser=without_camera)
        expect(missing.get_by_role("alert")).to_contain_text("No camera was found")


def test_pages_say_that_no_tracker_runs_and_recover_by_themselves(cluster, pages):
    cluster.tracker.stop()
    try:
        camera = pages.open(cluster, "/cameras/?start=1")
        dashboard = pages.open(cluster, "/")
        for page in (camera, dashboard):
            expect(page.get_by_text("No tracker is running")).to_be_visible()
    finally:
        cluster.tracker = cluster.spawn("tracker")
    expect(camera.locator("#faces")).to_have_text("Unknown")
    expect(dashboard.locator("#wall")).to_contain_text("Unknown")
    for page in (camera, dashboard):
        expect(page.get_by_text("No tracker is running")).to_be_hidden()

    pages.expect_error("ERR_CONNECTION")
    cluster.server.stop()
    try:
        expect(camera.get_by_role("alert")).to_contain_text("cannot be reached")
    finally:
        cluster.start()
    expect(camera.locator("#state")).to_have_text("Live")
    expect(dashboard.locator("#wall")).to_contain_text("Unknown")


def test_sightings_are_filtered_corrected_enrolled_and_exported(product, pages):
    door, yard = product.add_camera("Door"), product.add_camera("Yard")
    collins = product.enroll("=Collins", "collins")
    with streaming(product, door) as source:
        source.show_until(jpeg_of("collins"), lambda _: sightings(product, person_id=collins))
    with showing(product, yard, jpeg_of("hopper")):
        wait_until(lambda: sightings(product, camera_id=yard))
    wait_until(lambda: not sightings(product, present=True))

    page = pages.open(product, f"/history/?person_id={collins}", role="operator")
    cards = page.locator("#sightings > li")
    expect(cards).to_contain_text(["=Collins"])
    assert_accessible(page)
    with page.expect_download() as download:
        page.get_by_role("link", name="Export as CSV").click()
    (row,) = csv.DictReader(download.value.path().read_text().splitlines())
    assert (row["name"], row["camera"]) == ("'=Collins", "Door")

    page.get_by_label("Person").fill("")
    page.get_by_label("Camera").select_option(label="Yard")
    expect(cards).to_have_text([re.compile("Unknown")])
    click(page, "Enroll")
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Name").fill("Grace Hopper")
    dialog.get_by_label("agrees").check()
    assert_accessible(page)
    click(dialog, "Enroll")
    expect(cards).to_contain_text(["Grace Hopper"])

    click(page, "Correct")
    dialog.get_by_label("Person").fill("")
    click(dialog, "Save")
    expect(cards).to_have_text([re.compile("UnknownCorrected")])

    page.get_by_label("Arrived before").fill("2001-01-01T00:00")
    expect(page.get_by_text("No sightings match")).to_be_visible()
