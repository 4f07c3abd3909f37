"""Fixtures for every test. Starting the product takes seconds, so most tests share one."""

from contextlib import ExitStack, closing

import pytest
from django.test import Client
from playwright.sync_api import sync_playwright

from facetrack_web.accounts.models import User
from tests.harness.browser import Pages, launch_chromium, swaying, write_y4m
from tests.harness.product import Product
from tests.harness.services import PostgresServer, RedisServer

_open_products = []


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.failed:
        report.sections += [(f"Log of {p.url}", p.log[-6000:]) for p in _open_products]
    return report


def _products(tmp_path_factory):
    with ExitStack() as stack:

        def new(**environment):
            product = Product(tmp_path_factory.mktemp("product"), **environment)
            _open_products.append(product)
            stack.callback(_open_products.remove, product)
            return stack.enter_context(closing(product))

        yield new


@pytest.fixture
def new_product(tmp_path_factory):
    """`new_product(**environment)` is an empty installation for this test alone, not started."""
    yield from _products(tmp_path_factory)


@pytest.fixture(scope="session")
def new_lasting_product(tmp_path_factory):
    """The same, for fixtures of a wider scope. `close()` it when done."""
    yield from _products(tmp_path_factory)


@pytest.fixture(scope="session")
def shared_product(new_lasting_product):
    """The running one-command product, as the last test left it."""
    return new_lasting_product().start()


@pytest.fixture
def product(shared_product):
    """The running one-command product, with no people, cameras or videos."""
    shared_product.empty()
    return shared_product


@pytest.fixture(scope="session")
def postgres():
    """`postgres.new_database()` is a value for DATABASE_URL."""
    with PostgresServer() as server:
        yield server


@pytest.fixture
def redis_server():
    """For this test alone, since publish and subscribe ignore database numbers."""
    with RedisServer() as server:
        yield server


@pytest.fixture(scope="session")
def shared_cluster(postgres, new_lasting_product):
    with RedisServer() as server:
        product = new_lasting_product(REDIS_URL=server.url, DATABASE_URL=postgres.new_database())
        product.redis = server
        product.tracker = product.spawn("tracker")
        product.worker = product.spawn("worker")
        with closing(product):
            yield product.start()


@pytest.fixture
def cluster(shared_cluster):
    """Like `product`, but on Redis and PostgreSQL, with `.tracker`, `.worker` and `.redis`."""
    shared_cluster.empty()
    return shared_cluster


@pytest.fixture(params=["product", "cluster"])
def either_mode(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def client_as(db):
    """`client_as("viewer")` is Django's own test client: quicker, but with no server behind it."""

    def log_in(role):
        client = Client()
        client.force_login(User.objects.get_or_create(username=role, role=role)[0])
        return client

    return log_in


@pytest.fixture(scope="module")
def playwright():
    """Not for the session: while it runs, this thread cannot call `asyncio.run`."""
    with sync_playwright() as driver:
        yield driver


@pytest.fixture(scope="session")
def camera_clip(tmp_path_factory):
    return write_y4m(tmp_path_factory.mktemp("camera") / "collins.y4m", swaying("collins"))


@pytest.fixture(scope="module")
def browser(playwright, camera_clip):
    """Chromium, whose camera shows Eileen Collins."""
    with closing(launch_chromium(playwright, camera_clip)) as chromium:
        yield chromium


@pytest.fixture
def pages(browser):
    """`pages.open(product, "/people/")`. The test fails if a page logs an error."""
    with closing(Pages(browser)) as opener:
        yield opener
