import pytest


@pytest.fixture(scope="module", params=["embedded", "hospital"])
def mode(request):
    """SQLite and a folder; or PostgreSQL, Redis and S3."""
    return request.param
