import pytest


@pytest.fixture(scope="session")
def ray_session():
    """One private Ray for all tests, with the dashboard that sweeps need."""
    from cpcc_platform.cluster import connect

    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("RAY_ADDRESS", raising=False)
        with connect(dashboard=True):
            yield
