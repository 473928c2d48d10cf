from tests.tools.conftest import folder, run  # noqa: F401
