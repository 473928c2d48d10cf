from tests.stores.conftest import connect, store, url  # noqa: F401
from tests.tools.conftest import folder, run  # noqa: F401
