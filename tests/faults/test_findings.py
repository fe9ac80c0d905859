"""The fuzz targets, on their seeds and on every input that has broken one."""

from pathlib import Path

import pytest

from fuzz.targets import TARGETS
from plait.server import openapi
from plait.server.api import Api

FINDINGS = sorted(Path(__file__).parent.glob("findings/*/*"))


@pytest.mark.parametrize("name", TARGETS)
def test_the_seeds_hold(name):
    assert TARGETS[name].seeds
    for seed in TARGETS[name].seeds:
        TARGETS[name].check(seed)


@pytest.mark.parametrize("path", FINDINGS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_finding_stays_fixed(path):
    TARGETS[path.parent.name].check(path.read_bytes())


def test_the_openapi_document_is_true_of_empty_bodies_and_of_events():
    paths = openapi.document(Api(None, None).operations())["paths"]
    bodies = {path: item.get("post", {}).get("requestBody") for path, item in paths.items()}
    optional = [path for path, body in bodies.items() if body and not body["required"]]
    assert optional == ["/v1/browser/sessions", "/v1/browser/sessions/{id}/{tool}"]
    (stream,) = paths["/v1/search/stream"]["post"]["responses"]["200"]["content"].values()
    assert stream["schema"]["required"] == ["event", "data"]
