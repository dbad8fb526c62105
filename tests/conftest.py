import os
import signal
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick",
    derandomize=True,
    max_examples=60,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile("thorough", settings.get_profile("quick"), derandomize=False, max_examples=2000)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))

# A shell's background job inherits an ignored SIGINT, and the tests of Ctrl-C would then never end.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def data_file():
    """Finds a public data set. A missing one skips the test, or fails it when BASKETRY_DATA is set."""
    chosen = os.environ.get("BASKETRY_DATA")
    folder = Path(chosen) if chosen else Path(__file__).resolve().parents[2] / "shared" / "data"

    def find(name):
        if not (folder / name).exists():
            (pytest.fail if chosen else pytest.skip)(f"{name} is not in {folder}; set BASKETRY_DATA")
        return folder / name

    return find
