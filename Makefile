# Each target sets up .venv if it must, and then runs commands that also work without make.

ifeq ($(OS),Windows_NT)
PYTHON ?= python
BIN := .venv/Scripts
else
PYTHON ?= python3
BIN := .venv/bin
endif

.PHONY: book test lab bench constraints

book: .venv/installed
	$(BIN)/rhsac book

test: .venv/installed-test
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/pytest -n 2

# The notebooks in lab/ are yours to edit: they are written once.
lab: export RHSAC_RESULTS ?= $(CURDIR)/results
lab: .venv/installed-lab | lab/index.ipynb
	$(BIN)/jupyter-lab lab/index.ipynb

lab/index.ipynb: | .venv/installed-lab
	$(BIN)/rhsac notebooks lab

bench: .venv/installed-bench
	$(BIN)/pytest tests/experiments/check_abess.py
	$(BIN)/python -m benchmarks

# Pin the latest release of every package, for all extras and operating systems. It needs uv.
constraints:
	uv pip compile pyproject.toml --all-extras --universal --upgrade --quiet \
		--no-header --no-annotate --output-file constraints.txt

.venv/pyvenv.cfg:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | .venv/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable .
	@echo done > $@

.venv/installed-%: pyproject.toml constraints.txt | .venv/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[$*]"
	@echo done > $@
