"""A newcomer's first visit, from the link that `serve` prints."""

import csv
import re

from playwright.sync_api import expect

from tests.harness.product import PASSWORD
from tests.samples import scene
from tracking.media.writer import VideoWriter

NAME = "Zoë O'Neil"
MOST_CLICKS = 6


def count_clicks(context):
    clicks = []
    context.expose_function("noteClick", clicks.append)
    context.add_init_script("addEventListener('pointerdown', (e) => noteClick(e.target.tagName))")
    return clicks


def write_clip(path):
    with VideoWriter(path, (640, 480), 10) as writer:
        for step in range(20):
            faces = ("collins", 170 + 2 * step, 240, 140), ("hopper", 480, 230 + step, 130)
            writer.write(scene(*faces), step / 10)
    return path


def test_enroll_watch_live_and_analyze_a_video(new_product, pages, tmp_path):
    product = new_product().start()
    product.server.wait_for_output("/setup/")
    page = pages.open(product, re.search(r"/setup/\S+", product.server.log)[0], role=None)
    clicks = count_clicks(page.context)
    page.get_by_label("Username").fill("owner")
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password again").fill(PASSWORD)
    page.keyboard.press("Enter")

    # Enroll from the webcam. The name's box has the focus, and so costs no click.
    page.get_by_role("link", name="Enroll yourself").click()
    expect(page.get_by_label("Name")).to_be_focused()
    page.keyboard.type(NAME)
    page.get_by_role("checkbox").check()
    page.get_by_role("button", name="Enroll").click()

    # Watch live, in this browser and in another.
    page.get_by_role("link", name="See it live").click()
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="Open the dashboard").click()
    dashboard = opened.value
    expect(dashboard.locator("#present")).to_contain_text(NAME)
    assert 0 < len(clicks) <= MOST_CLICKS

    elsewhere = pages.open(product, "/", role="viewer")
    expect(elsewhere.locator("#wall")).to_contain_text(NAME)
    elsewhere.goto("/people/")
    elsewhere.get_by_role("link", name=NAME).click()
    expect(elsewhere.locator("#sightings")).to_contain_text("Here now")
    page.close()

    # Analyze a video of that person and a stranger.
    dashboard.get_by_role("link", name="Videos").click()
    with dashboard.expect_file_chooser() as chooser:
        dashboard.wait_for_load_state()
        dashboard.get_by_role("button", name="Choose videos").click()
    chooser.value.set_files(write_clip(tmp_path / "meeting.mp4"))
    dashboard.get_by_role("link", name="meeting.mp4").click()
    expect(dashboard.get_by_role("list", name="Who appeared when")).to_contain_text(NAME)
    with dashboard.expect_download() as download:
        dashboard.get_by_role("link", name="CSV").click()
    rows = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
    assert {(row["name"], float(row["x"]) < 320) for row in rows} == {(NAME, True), ("", False)}
    elsewhere.reload()
    expect(elsewhere.get_by_role("link", name="meeting.mp4")).to_be_visible()
