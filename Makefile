# `make serve` and `make test` set up .venv themselves. They need Python 3.11 or later.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: serve test check

serve: .venv/base
	$(BIN)/askonce serve $(ARGS)

test: .venv/dev
	$(BIN)/askonce download
	$(BIN)/pytest --numprocesses 3 --dist loadfile $(ARGS)

check: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict src
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/base: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -e .
	@touch $@

.venv/dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -e '.[dev]'
	@touch $@ .venv/base
