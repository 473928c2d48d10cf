"""Settings from the file, variables and flags."""

import os
import re
import tomllib
from dataclasses import MISSING, fields
from pathlib import Path

import pytest

from askonce import ConfigError
from askonce._cli.config import SETTINGS, flag, load, variable
from askonce._proxy.keys import Keys
from askonce._proxy.settings import Key, RequestPolicy
from tests.support import cli

DOCS = Path(__file__).parents[2] / "docs"
SECRET = "secret-0123456789"


@pytest.fixture(autouse=True)
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in SETTINGS:
        monkeypatch.delenv(variable(name), raising=False)
    return tmp_path / "askonce.toml"


def test_the_defaults_stay_on_loopback():
    config = load()
    assert (config.proxy.host, Path(config.store).name) == ("127.0.0.1", "cache.db")


def test_a_flag_beats_a_variable_which_beats_the_file(file, monkeypatch):
    file.write_text("port = 1\nttl = 1\nworkers = 3\nguard = true\n[tag_ttl]\nprices = 1\nfaq = 1\n")
    for name, value in {"PORT": "2", "TTL": "2", "GUARD": "off", "TAG_TTL": "faq=2", "HOST": ""}.items():
        monkeypatch.setenv(f"ASKONCE_{name}", value)
    config = load(None, {"port": "3", "tag_ttl": ("news=3",)})
    assert (config.proxy.port, config.settings.ttl, config.proxy.workers, config.settings.guard) == (3, 2, 3, False)
    assert config.settings.tag_ttl == {"prices": 1, "faq": 2, "news": 3}


def test_paths_in_the_file_are_relative_to_it(tmp_path, monkeypatch):
    (tmp_path / "etc").mkdir()
    (tmp_path / "etc/other.toml").write_bytes(b'\xef\xbb\xbfstore = "cache.db"\r\n')
    monkeypatch.setenv("ASKONCE_CONFIG", "etc/other.toml")
    assert load().store == str(tmp_path / "etc/cache.db")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("max_wrnog = 0.1", "max_wrnog is not a known key here; did you mean max_wrong?"),
        ("max_wrong = 5", "askonce.toml: max_wrong is a share"),
        ('port = "80"', "port must be a whole number"),
        ("port = 70000", "port must be from"),
        ("screen = 1", "screen must be true or false"),
        ("client_timeout = nan", "client_timeout must be above 0"),
        ('openai = "localhost:8080"', "openai must be an http"),
        (f'openai = "https://user:{SECRET}@host/v1"', "openai must be a base URL"),
        ('admin_token = "short"', "admin_token must be 16"),
        ('[tag_ttl]\nprices = "1h"', "tag_ttl.prices must be"),
        ("[upstreams]\nopenai = 1", "upstreams is not a known key"),
        ('[keys]\ntenant = "a"', "each headed [[keys]]"),
        (f'[[keys]]\nkey = "{SECRET}"', "keys[1].tenant must be"),
        ('[[keys]]\ntenant = "a"', "keys[1].key, env or sha256"),
        ('[[keys]]\ntenant = "a"\nkey = "short"', "keys[1].key must be 16"),
        ('[[keys]]\ntenant = "a"\nenv = "NO_SUCH_VARIABLE"', "keys[1].env names the variable NO_SUCH_VARIABLE"),
        (f'[[keys]]\ntenant = "a"\nkey = "{SECRET}"\n' * 2, "keys[2] is the same secret as keys[1]"),
        ('[[policy]]\n[[policy]]\nmodle = "a"', "policy[2].modle is not a known key here; did you mean model?"),
        ('[[policy]]\ncache = "no"', "policy[1].cache must be true or false"),
        ("[[policy]]\nttl = -1", "policy[1].ttl must be"),
        ("[[policy]]\nport = 1", "policy[1].port is a setting: move it above the first table"),
        ("port = 1\nport 2", "line 2"),
    ],
)
def test_a_mistake_in_the_file_is_named(file, text, message):
    file.write_text(text)
    with pytest.raises(ConfigError, match=re.escape(message)) as error:
        Keys(load().proxy)
    assert SECRET not in str(error.value)


@pytest.mark.parametrize(
    ("arguments", "env", "message"),
    [
        (["--port", "http"], {}, "--port: port must be a whole number"),
        ([], {"ASKONCE_MAX_WRONG": "1%"}, "ASKONCE_MAX_WRONG: max_wrong must be a number"),
        ([], {"ASKONCE_WORKERS": "0"}, "ASKONCE_WORKERS: workers must be from 1"),
        (["--config", "absent.toml"], {}, "cannot read absent.toml"),
        (["--workers", "2", "--store", "memory://"], {}, "workers must be 1 with memory://"),
    ],
)
def test_a_mistake_stops_start_up(arguments, env, message):
    result = cli.invoke("serve", "--openai", "http://127.0.0.1:1", *arguments, env=env)
    assert result.exit_code == 2
    assert message in result.output


def test_a_misspelt_variable_is_pointed_out(monkeypatch, caplog):
    for name in ("ASKONCE_MAX_WRNG", "ASKONCE_SERVICE_HOST", "ASKONCE_EMBEDDER_API_KEY"):
        monkeypatch.setitem(os.environ, name, "1")
    load()
    assert caplog.messages == ["ASKONCE_MAX_WRNG is not a setting; did you mean ASKONCE_MAX_WRONG?"]


def test_secrets_stay_out_of_a_printed_config(file):
    file.write_text(
        f'admin_token = "{SECRET}"\nstore = "redis://:{SECRET}@host"\n[[keys]]\ntenant = "a"\nkey = "{SECRET}2"'
    )
    assert SECRET not in repr(load())


def test_serve_has_a_flag_for_every_setting():
    help = cli.invoke("serve", "--help").output
    assert [name for name in SETTINGS if f"{flag(name)} " not in help] == []


def test_the_reference_lists_every_setting_with_its_default():
    section = (DOCS / "reference.md").read_text().partition("\n## Settings\n")[2].partition("\n## ")[0]
    rows = re.findall(r"^\| `(\w+)` \| *(.*?) *\|", section, re.MULTILINE)
    known = [*SETTINGS.values(), *fields(Key), *fields(RequestPolicy)]
    defaults = [
        (each.name, "" if each.default in (None, MISSING, "", ()) else f"`{each.default}`".lower()) for each in known
    ]
    assert sorted(rows) == sorted(defaults)


@pytest.mark.parametrize("page", ["reference.md", "proxy.md"])
def test_the_examples_in_the_docs_load(file, page):
    examples = re.findall(r"```toml\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)
    assert examples
    for example in examples:
        file.write_text(example)
        assert len(load().proxy.keys) == len(tomllib.loads(example).get("keys", []))
