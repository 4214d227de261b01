import pytest


@pytest.fixture(scope="module", params=["embedded", "hospital"])
def mode(request):
    """SQLite and a folder; or PostgreSQL, Redis and S3."""
    return request.param


def pytest_collection_modifyitems(items):
    items[:] = [
        item
        for item in items
        if not (
            item.get_closest_marker("embedded_only") and "hospital" in item.name.partition("[")[2]
        )
    ]
