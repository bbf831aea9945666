"""`--quick` picks the tests of `make check`, and `rng` gives a test its own random numbers."""

import random

import pytest

from tools.chips import CHIPS
from tools.simulate import Build

# One chip of each architecture that we simulate ourselves, as users get it.
QUICK_BUILDS = [Build(chip) for chip in ("host", "fr5969", "atmega328p", "cortex-m0")]
# The arithmetic, every scheme and protocol, and the promises for one broad call.
QUICK_TESTS = (
    "tests/agreement/test_stepped_agreement.py",
    "tests/ed25519/",
    "tests/field/test_field.py::test_hostile",
    "tests/field/test_words.py",
    "tests/gateway/test_package.py",
    "tests/images/test_hostile_images.py",
    "tests/link/test_link_node.py",
    "tests/link/test_noise.py",
    "tests/prepared/test_prepared_verification.py",
    "tests/releases/",
    *(f"tests/symmetric/test_{name}.py" for name in ("ciphers", "ecies", "hashes", "hpke")),
    "tests/weierstrass/test_ecdsa.py",
    *(
        f"tests/promises/test_operations.py::test_promises[{b}-hpke_auth_seal]"
        for b in QUICK_BUILDS
    ),
)


@pytest.fixture
def rng(request):
    """Seeded by the test's name, so that a failure repeats whatever ran before it."""
    return random.Random(request.node.name)


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="only the tests of `make check`")


def is_quick(item):
    values = item.callspec.params.values() if hasattr(item, "callspec") else ()
    builds = [Build(v) if isinstance(v, str) and v in CHIPS else v for v in values]
    return item.nodeid.startswith(QUICK_TESTS) and all(
        build in QUICK_BUILDS for build in builds if isinstance(build, Build)
    )


def pytest_collection_modifyitems(config, items):
    if config.getoption("quick"):
        config.hook.pytest_deselected(items=[item for item in items if not is_quick(item)])
        items[:] = filter(is_quick, items)
