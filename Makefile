PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench soak

demo: .venv/.installed
	$(BIN)/xxcrawl demo

test: .venv/.dev .venv-host/.installed
	$(BIN)/pytest -q -n 2

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/.dev .venv-host/.installed
	$(BIN)/python benchmarks/speed.py
	$(BIN)/python benchmarks/scale.py

soak: .venv/.dev .venv-host/.installed
	$(BIN)/python benchmarks/soak.py

.venv/.installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -r requirements.txt -e .
	touch $@

.venv/.dev: requirements-dev.txt .venv/.installed
	$(BIN)/pip install -q -r requirements-dev.txt
	touch $@

# A Python with the host's packages and no others, on which the tests run bundles.
HOST ?= .venv-host
$(HOST)/.installed: tests/host-requirements.txt
	$(PYTHON) -m venv --clear $(HOST)
	$(HOST)/bin/python -m pip install -q -r tests/host-requirements.txt
	$(HOST)/bin/python -m pip uninstall -q -y setuptools pip
	touch $@
