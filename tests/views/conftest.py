import json

import jsonschema
import pytest

from tests.shop import schema


@pytest.fixture
def valid():
    """Return a document as JSON gives it back, after checking it against its schema."""

    def check(document):
        name = document["schema"].removeprefix("inwards/").removesuffix("@1")
        document = json.loads(json.dumps(document))
        jsonschema.validate(document, schema(name))
        return document

    return check
