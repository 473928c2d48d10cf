"""What needs no server: URLs, passwords, extras and timeouts."""

import logging
import socket
import subprocess
import sys
import traceback
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

import askonce
from askonce._stores import make_store
from askonce._stores.opensearch.options import OpenSearchOptions
from askonce._stores.remote.address import StoreUrl
from tests.support.fakes import Model, ScriptedEmbedder

SCHEMES = ["postgresql", "redis", "valkeys", "opensearch", "opensearchs"]


@pytest.fixture
def dead():
    """A port of our own, on which nothing listens yet."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield holder


def at(holder):
    return f"127.0.0.1:{holder.getsockname()[1]}"


@given(st.text(st.characters(codec="utf-8"), min_size=1))
def test_any_encoded_password_is_read_back(password):
    encoded = quote(password, safe="")
    for url in (f"redis://me:{encoded}@[::1]:7/2", f"redis://me@[::1]:7/2?password={encoded}"):
        address = StoreUrl(url)
        assert (address.user, address.password, address.host(1), address.path) == ("me", password, ("::1", 7), "/2")


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("password", ["hunter2", "a@hunter2", "a:hunter2", "%zzhunter2", "hunter2 '\\"])
def test_a_server_that_is_down_gives_misses_and_never_shows_the_password(dead, scheme, password, caplog):
    caplog.set_level(logging.DEBUG)
    url = f"{scheme}://me:{password}@{at(dead)}"
    with askonce.Cache(url, embedder=ScriptedEmbedder(), verifier=False, screen=False) as cache:
        assert cache.ask("What is tea?", Model()).answer == "This is answer 1."
        with pytest.raises(askonce.StoreError, match=f"{at(dead)}.*refused") as raised:
            cache.invalidate(tag="t")
        assert "hunter2" not in caplog.text + str(cache.health()) + "".join(traceback.format_exception(raised.value))


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("password", ["hunter2/a", "1/hunter2", "1?hunter2", "hunter2?a=b", "hunter2#", "1#hunter2"])
def test_a_password_that_needs_encoding_is_explained_but_not_quoted(scheme, password):
    with pytest.raises(askonce.ConfigError, match="%2F") as raised:
        make_store(f"{scheme}://me:{password}@127.0.0.1", "default")
    assert "hunter2" not in "".join(traceback.format_exception(raised.value))


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("redis://127.0.0.1:99999", "host:port"),
        ("redis://", "one host"),
        ("redis://127.0.0.1:1,127.0.0.1:2", "one host"),
        ("redis://127.0.0.1/cache", "number of a database"),
        ("redis://127.0.0.1?timeout=soon", "timeout"),
        ("redis://127.0.0.1?timeout=nan", "timeout"),
        ("redis://127.0.0.1?ssl=true", "unknown option"),
        ("redis://127.0.0.1?ssl_ca_certs=ca.pem", "unknown option"),
        ("redis://127.0.0.1?search=fast", "ft or sets"),
        ("postgresql://127.0.0.1?sslmod=require", "sslmod"),
        ("postgresql://127.0.0.1?pool_size=0", "pool_size"),
        ("opensearch://127.0.0.1?exact=yes", "true or false"),
        ("opensearch://127.0.0.1?index=A*", "index"),
        ("opensearch://me:pw@127.0.0.1?aws=es", "either"),
        ("opensearch://search-a-b.eu-west-1.es.amazonaws.com", "opensearchs://"),
    ],
)
def test_a_bad_url_names_its_fault(url, cause):
    with pytest.raises(askonce.ConfigError, match=cause):
        make_store(url, "default")


@pytest.mark.parametrize(
    ("host", "service"),
    [
        ("search-a-b.eu-west-1.es.amazonaws.com", "es"),
        ("search-a-b.aos.eu-west-1.on.aws", "es"),
        ("abc.eu-west-1.aoss.amazonaws.com", "aoss"),
        ("abc.aoss.eu-west-1.on.aws", "aoss"),
    ],
)
def test_an_aws_host_implies_its_signature(host, service):
    options = OpenSearchOptions(StoreUrl(f"opensearchs://{host}"))  # reads the name, and connects to nothing
    assert (options.service, options.region) == (service, "eu-west-1")
    assert OpenSearchOptions(StoreUrl(f"opensearchs://me:pw@{host}")).service is None


@pytest.mark.parametrize("scheme", ["postgresql", "redis", "opensearch"])
def test_a_server_that_never_answers_is_given_up_on(dead, scheme):
    dead.listen()
    with pytest.raises(askonce.StoreError, match=r"(?i)time"):
        make_store(f"{scheme}://{at(dead)}?timeout=0.1", "default").open()


def test_a_missing_client_names_its_extra():
    script = """
import sys
sys.modules.update(psycopg=None, redis=None, opensearchpy=None)
import askonce
for scheme in ("postgresql", "valkey", "opensearch"):
    try:
        askonce.Cache(scheme + "://127.0.0.1")
    except askonce.MissingExtra as error:
        print(error)
"""
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert [line.rpartition(" ")[2] for line in output.splitlines()] == [
        "'.[postgres]'",
        "'.[redis]'",
        "'.[opensearch]'",
    ]
