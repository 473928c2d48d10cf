"""Installed outside the checkout, with none of the extras, it serves."""

import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import openai
import pytest

from tests.support.providers import running_provider
from tests.support.proxy import served_proxy

ROOT = Path(__file__).parents[2]


def run(*command, cwd):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree, as one commit."""
    copy = tmp_path_factory.mktemp("repository")
    shutil.copytree(ROOT / "src", copy / "src", ignore=shutil.ignore_patterns("__pycache__"))  # others write there
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, copy)
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Test"]):
        run("git", "-c", "user.name=test", "-c", "user.email=test@localhost", *arguments, cwd=copy)
    return copy


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    run(sys.executable, "-m", "venv", ".", cwd=folder)
    return folder / "bin" / "python"


@pytest.mark.server  # a package index
@pytest.mark.timeout(900)
@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_copy_serves(origin, repository, python, tmp_path):
    package = f"git+{repository.as_uri()}"
    if origin == "wheel":
        run(sys.executable, "-m", "build", "--outdir", tmp_path, cwd=repository)
        (package,) = tmp_path.glob("*.whl")
        source = repository / "src"
        files = {path.relative_to(source).as_posix() for path in source.rglob("*") if path.is_file()}
        with zipfile.ZipFile(package) as wheel:
            assert files - set(wheel.namelist()) == set()  # the weights, word lists and templates too
    run(python, "-m", "pip", "uninstall", "--yes", "askonce", cwd=tmp_path)
    run(python, "-m", "pip", "install", "--no-compile", package, cwd=tmp_path)
    assert "torch" not in run(python, "-m", "pip", "list", cwd=tmp_path)

    command = [python.with_name("askonce")]
    with running_provider() as fake, served_proxy("--openai", fake.env["OPENAI_BASE_URL"], program=command) as proxy:
        with openai.OpenAI(base_url=f"{proxy.url}/v1", api_key="dummy") as client:
            for question in ("How do I reset my password?", "How can I reset my password?"):
                client.chat.completions.create(model="m", messages=[{"role": "user", "content": question}])
        assert len(fake.requests) == 1
        assert proxy.request("GET", "/dashboard").status == 200
