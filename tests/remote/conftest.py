import uuid
from contextlib import ExitStack, closing, contextmanager

import psycopg
import pytest
from opensearchpy import OpenSearch

from askonce._stores import make_store
from askonce._stores.opensearch.options import OpenSearchOptions
from askonce._stores.remote import address
from tests.support.databases import server_url, with_options


def unique():
    return f"t{uuid.uuid4().hex[:12]}"


def sql(url, statement, *values):
    """As an administrator would."""
    plain = url.replace("timeout=", "connect_timeout=")
    with psycopg.connect(plain, autocommit=True, client_encoding="utf8") as connection:
        cursor = connection.execute(statement, values or None)
        return cursor.fetchall() if cursor.description else None


def opensearch(url) -> OpenSearch:
    return OpenSearchOptions(address.StoreUrl(url)).client()


@contextmanager
def untouched(config, name):
    """The URL of a place on this server where askonce has created nothing yet."""
    url, place = server_url(config, name), unique()
    if name == "postgres":
        sql(url, f"CREATE DATABASE {place} TEMPLATE template0")
        yield with_options(url, f"dbname={place}")
        sql(url, f"DROP DATABASE {place} WITH (FORCE)")
    elif name == "opensearch":
        yield with_options(url, f"index={place}")
        opensearch(url).indices.delete(index=f"{place}-*")
    else:
        yield url  # a namespace has keys of its own


@pytest.fixture(autouse=True)
def _patient_links(monkeypatch):
    """For URLs that name no timeout."""
    monkeypatch.setattr(address, "TIMEOUT", 60)


@pytest.fixture
def opened():
    """Opens stores on the test's own namespace, and closes them."""
    namespace = unique()
    with ExitStack() as stack:

        def opened(url):
            store = stack.enter_context(closing(make_store(url, namespace)))
            store.open()
            return store

        opened.namespace = namespace
        yield opened
