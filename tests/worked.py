"""The worked examples in fixtures/worked, whose figures have six decimals."""

import json
from pathlib import Path

import pytest


def example(name):
    """Its data and its expected values."""
    content = json.loads((Path(__file__).parent / "fixtures" / "worked" / f"{name}.json").read_text())
    return content["data"], content["expected"]


def about(expected):
    return pytest.approx(expected, abs=1e-6)
