import pytest

from tests.samples import SHARED, needs_shared
from tests.tracking.pipeline.scenes import engine_named


@pytest.fixture(params=["builtin", pytest.param("neural", marks=needs_shared)])
def engine(request):
    return engine_named(request.param, SHARED / "models")
