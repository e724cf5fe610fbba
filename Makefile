PYTHON ?= python3
BIN := .venv/bin

.PHONY: setup demo test-setup test test-full lint

setup: .venv/installed
	$(BIN)/gui-gym setup

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint constraints.txt --editable ".[all]"
	touch $@

demo: setup
	$(BIN)/python training/train_grpo.py --config cpu.yaml

test-setup: setup
	$(BIN)/python tests/programs.py

test: test-setup
	$(BIN)/pytest

test-full: test-setup
	$(BIN)/pytest --full

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
