"""The tests run against the installed package, on every device found."""

import functools
import os
import tempfile

import crosskern as ck
import pytest

# The user's settings must not change a result, nor a test the user's cache.
_cache = tempfile.TemporaryDirectory()
os.environ["CROSSKERN_CACHE_DIR"] = _cache.name
for _name in ("CROSSKERN_DEVICE", "CROSSKERN_TRACE"):
    os.environ.pop(_name, None)

_chosen = os.environ.get("CROSSKERN_TEST_DEVICES")
DEVICES = _chosen.split(",") if _chosen else [device.id for device in ck.devices()]
shared_context = functools.cache(ck.Context)


def pytest_unconfigure():
    _cache.cleanup()


@pytest.fixture(params=DEVICES)
def context(request):
    return shared_context(request.param)


@pytest.fixture(params=[each for each in DEVICES if each != "cpu"])
def compiling(request):
    """A context that takes kernels as text."""
    return shared_context(request.param)


@pytest.fixture(params=[each for each in DEVICES if each.startswith("opencl")])
def opencl(request):
    return shared_context(request.param)


@pytest.fixture
def cpu():
    return shared_context("cpu")


@pytest.fixture
def cuda():
    if "cuda:0" not in DEVICES:
        verdict = pytest.fail if os.environ.get("CROSSKERN_REQUIRE_GPU") == "1" else pytest.skip
        verdict("no CUDA device")
    return shared_context("cuda:0")
