import csv
import json
import os

import pytest

from tests.support import cli


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Commands run in an empty folder, with no settings from outside."""
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("ASKONCE_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("ASKONCE_STORE", str(tmp_path / "live.db"))
    return tmp_path


@pytest.fixture
def run():
    def invoke(*arguments, status=0):
        result = cli.invoke(*arguments)
        assert result.exit_code == status, result.output
        return json.loads(result.stdout) if "--json" in arguments and result.stdout else " ".join(result.output.split())

    return invoke


@pytest.fixture
def write(folder):
    """Saves rows as JSON Lines or CSV, by the name's ending."""

    def save(name, rows):
        with (folder / name).open("w", encoding="utf-8", newline="") as file:
            if name.endswith(".csv"):
                writer = csv.DictWriter(file, list({key: None for row in rows for key in row}))
                writer.writeheader()
                writer.writerows(rows)
            else:
                file.writelines(json.dumps(row) + "\n" for row in rows)
        return name

    return save
