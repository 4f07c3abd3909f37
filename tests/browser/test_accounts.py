import re

import pytest
from playwright.sync_api import expect

from tests.harness.browser import PHONE, assert_accessible
from tests.harness.product import PASSWORD


def log_in(page, username, password):
    page.get_by_label("Username").fill(username)
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Log in").click()


def test_the_printed_link_creates_the_administrator_once(new_product, pages):
    product = new_product().start()
    product.server.wait_for_output("/setup/")
    link = re.search(r"http\S+/setup/\S+", product.server.log)[0]
    page = pages.open(product, "/account/", role=None)
    expect(page.get_by_text("There is no administrator yet")).to_be_visible()

    page.goto(link)
    for password, answer in [("password", "too common"), (PASSWORD, "Dashboard")]:
        assert_accessible(page)
        page.get_by_label("Username").fill("zoë")
        page.get_by_label("Password", exact=True).fill(password)
        page.get_by_label("Password again").fill(password)
        page.get_by_role("button", name="Create and log in").click()
        expect(page.get_by_text(answer).first).to_be_visible()

    assert page.request.get("/api/me").json()["role"] == "administrator"
    assert product.client().get(link).status_code == 404


def test_a_new_user_logs_in_changes_the_password_and_is_disabled(product, pages):
    admin = pages.open(product, "/account/users/")
    admin.get_by_role("button", name="Add user").click()
    admin.get_by_label("Username").fill("newcomer")
    admin.get_by_role("dialog").get_by_label("Password").fill(PASSWORD)
    assert_accessible(admin)
    admin.get_by_role("button", name="Add", exact=True).click()
    expect(admin.get_by_role("row", name="newcomer")).to_contain_text("Viewer")

    page = pages.open(product, "/account/", role=None, viewport=PHONE)
    log_in(page, "newcomer", "not the password")
    expect(page.get_by_role("alert")).to_contain_text("wrong")
    log_in(page, "newcomer", PASSWORD)
    expect(page.get_by_role("link", name="Users")).to_have_count(0)
    page.get_by_label("Current password").fill(PASSWORD)
    page.get_by_label("New password").first.fill("a newer password")
    page.get_by_label("New password again").fill("a newer password")
    page.get_by_role("button", name="Change password").click()
    expect(page.get_by_text("Your password is changed")).to_be_visible()
    page.get_by_role("button", name="Log out").click()
    log_in(page, "newcomer", "a newer password")
    page.wait_for_url("/")
    page.goto("/account/")

    admin.get_by_role("button", name="Edit newcomer").click()
    admin.get_by_role("switch").uncheck()
    admin.get_by_role("button", name="Save").click()
    expect(admin.get_by_role("row", name="newcomer")).to_contain_text("disabled")
    page.reload()
    expect(page.get_by_role("heading", name="Log in")).to_be_visible()


def test_a_token_works_until_it_is_revoked(product, pages):
    page = pages.open(product, "/account/tokens/", role="viewer")
    page.get_by_role("button", name="New token").click()
    page.get_by_label("What is it for?").fill("<b>lobby</b>")
    page.get_by_role("button", name="Create").click()
    program = product.client(page.get_by_role("textbox", name="Token").input_value())
    page.get_by_role("button", name="Close").click()
    assert program.get("/api/me").json()["username"] == "viewer"

    page.get_by_role("button", name="Revoke <b>lobby</b>").click()
    page.get_by_role("button", name="Revoke", exact=True).click()
    expect(page.get_by_text("No tokens yet")).to_be_visible()
    assert program.get("/api/me").status_code == 401


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_account_pages_are_accessible(product, pages, scheme):
    page = pages.open(product, color_scheme=scheme)
    for path in ("/login/", "/account/", "/account/tokens/", "/account/users/"):
        page.goto(path, wait_until="networkidle")
        assert_accessible(page)


def test_the_api_reference_sends_requests_with_the_login(product, pages):
    page = pages.open(product, "/api/docs", role="operator")
    page.get_by_text("Add Token").wait_for()
    assert_accessible(page)
    page.get_by_text("Add Token").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"secret": "ft_')
