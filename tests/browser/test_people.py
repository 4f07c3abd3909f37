import base64
import re
import zipfile

import pytest
from playwright.sync_api import expect

from tests.enrollment.uploads import couple, first_photo, jpeg, second_photo, write_files
from tests.harness.browser import PHONE, assert_accessible, launch_chromium, write_y4m
from tests.samples import backdrop, scene

DROP = """([name, base64]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([Uint8Array.from(atob(base64), (c) => c.charCodeAt(0))], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def drop(page, name, content):
    page.evaluate(DROP, [name, base64.b64encode(content).decode()])


def consent_and_enroll(page):
    page.get_by_role("checkbox").check()
    page.get_by_role("button", name="Enroll").click()


def photo_counts(product):
    listed = product.api.get("/api/people").json()["items"]
    return {person["name"]: person["photo_count"] for person in listed}


def test_the_webcam_takes_a_photo_by_itself_and_a_known_face_is_pointed_out(product, pages):
    product.enroll("Eileen", "collins")
    page = pages.open(product, "/people/new/?webcam=1", role="operator")
    expect(page.get_by_text("Photo taken")).to_be_visible()
    assert_accessible(page)
    assert photo_counts(product) == {"Eileen": 1}

    page.get_by_label("Name").fill("Commander")
    consent_and_enroll(page)
    expect(page.get_by_text("This looks like Eileen")).to_be_visible()
    page.get_by_role("button", name="Same person").click()
    expect(page.get_by_text("Eileen has a new photo")).to_be_visible()
    assert photo_counts(product) == {"Eileen": 2}


def test_a_distant_face_gets_a_hint_and_can_be_taken_anyway(product, pages, playwright, tmp_path):
    clip = write_y4m(tmp_path / "far.y4m", [scene(("hopper", 320, 240, 64))])
    far = launch_chromium(playwright, clip)
    page = pages.open(product, "/people/new/?webcam=1", browser=far)
    expect(page.get_by_text("Come a little closer")).to_be_visible()
    page.get_by_role("button", name="Take it now").click()
    expect(page.get_by_text("Photo taken")).to_be_visible()
    far.close()


def test_a_refused_camera_is_explained(product, pages):
    page = pages.open(product, "/people/new/?webcam=1", permissions=[])
    expect(page.get_by_role("alert").first).to_contain_text("Allow the camera")


def test_a_folder_gives_a_result_for_each_photo(product, pages, tmp_path):
    files = {
        "Zoë O'Neil/1.jpg": first_photo("collins"),
        "Zoë O'Neil/2.jpg": second_photo("collins"),
        "Zoë O'Neil/Thumbs.db": b"x",
        "Wall.jpg": jpeg(backdrop()),
        ".DS_Store": b"x",
    }
    folder = write_files(tmp_path / "team", files)
    pages.expect_error("422")
    page = pages.open(product)
    for summary in ("2 added", "2 already enrolled"):
        page.goto("/people/new/")
        page.locator("#folder").set_input_files(folder)
        consent_and_enroll(page)
        expect(page.get_by_text(f"3 photos: {summary}, 1 refused")).to_be_visible()
        expect(page.get_by_text("No face was found")).to_be_visible()
    assert_accessible(page)
    assert photo_counts(product) == {"Zoë O'Neil": 2}


def test_the_user_picks_one_of_several_faces_in_a_dropped_photo(product, pages):
    product.enroll("Grace", "hopper")
    pages.expect_error("409")
    page = pages.open(product, "/people/new/")
    drop(page, "IMG_1234.jpg", couple())
    page.get_by_label("Name for IMG_1234.jpg").fill("Admiral")
    consent_and_enroll(page)
    page.get_by_role("button", name="Face 2 from the left").click()
    expect(page.get_by_text("This looks like Grace")).to_be_visible()
    assert photo_counts(product) == {"Admiral": 1, "Grace": 1}


def test_a_person_is_found_renamed_given_a_photo_exported_and_erased(product, pages):
    product.enroll("Grace", "hopper")
    product.enroll("Émilie", "collins")
    page = pages.open(product, "/people/")
    page.get_by_label("Search by name").fill("emi")
    expect(page.get_by_text("1 person")).to_be_visible()
    page.get_by_role("link", name="Émilie").click()
    expect(page.get_by_text("No uploaded video names this person")).to_be_visible()
    page.go_back()
    expect(page.get_by_label("Search by name")).to_have_value("emi")
    expect(page.get_by_text("1 person")).to_be_visible()
    page.get_by_role("link", name="Émilie").click()

    page.get_by_role("button", name="Rename").click()
    page.get_by_role("textbox").fill("<b>x</b>")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("<b>x</b>")

    page.get_by_role("link", name="Add from files").click()
    page.wait_for_load_state()
    drop(page, "more.jpg", second_photo("collins"))
    page.get_by_role("button", name="Add", exact=True).click()
    page.get_by_role("link", name="Done").click()
    page.get_by_role("button", name="Remove photo 1").click()
    page.get_by_role("button", name="Remove", exact=True).click()
    expect(page.get_by_role("img", name=re.compile("^Photo"))).to_have_count(1)

    with page.expect_download() as download:
        page.get_by_role("link", name="Export").click()
    assert "person.json" in zipfile.ZipFile(download.value.path()).namelist()

    page.get_by_role("button", name="Erase").click()
    expect(page.get_by_text("videos and earlier backups are not altered")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("button", name="Erase for good").click()
    page.get_by_role("link", name="Audit log", exact=True).click()
    expect(page.get_by_role("row").nth(1)).to_contain_text(re.compile("administrator.*Erased"))
    assert photo_counts(product) == {"Grace": 1}


def test_a_list_turns_its_pages_and_recovers_from_an_error(product, pages):
    for name in "ABC":
        product.enroll(name, "hopper")
    pages.expect_error("ERR_FAILED")
    page = pages.open(product, "/people/audit/")
    page.route("**/api/people?*", lambda route: route.abort(), times=1)
    page.evaluate("""async () => {
        const { PagedList } = await import("/static/js/paged-list.js");
        document.querySelector("main").innerHTML = "<p id=names></p>";
        const container = document.getElementById("names");
        new PagedList({ container, path: "/api/people", pageSize: 2, render: (p) => p.name });
    }""")
    for press, names in [("Try again", "AB"), ("Next", "C"), ("Previous", "AB")]:
        page.get_by_role("button", name=press).click()
        expect(page.locator("#names")).to_have_text(names)


@pytest.mark.parametrize(
    ("role", "looks"),
    [("administrator", {"color_scheme": "dark"}), ("viewer", {"viewport": PHONE})],
)
def test_the_pages_are_accessible_and_fit_the_screen(product, pages, role, looks):
    person = product.enroll("Wolfeschlegelsteinhausenbergerdorff" * 3, "hopper")
    paths = ["/people/", f"/people/{person}/"] + ["/people/audit/"] * (role == "administrator")
    page = pages.open(product, role=role, **looks)
    for path in paths:
        page.goto(path, wait_until="networkidle")
        assert_accessible(page)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        if role == "viewer":
            expect(page.get_by_text(re.compile("Add from|Erase|Audit log"))).to_have_count(0)
