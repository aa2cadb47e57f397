import json
from importlib.resources import files

import jsonschema
import pytest


@pytest.fixture
def valid():
    """Return a document as JSON gives it back, after checking it against its schema."""

    def check(document):
        name = document["schema"].removeprefix("inwards/").replace("@", "-")
        schema = json.loads((files("inwards_engine") / f"schemas/{name}.json").read_text())
        document = json.loads(json.dumps(document))
        jsonschema.validate(document, schema)
        return document

    return check
