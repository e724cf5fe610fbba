PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
# A file's tests share its browsers, desktops and models, so they stay in one worker.
PYTEST := $(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

.PHONY: setup demo test-setup test test-full lint

setup: .venv/installed
	$(BIN)/gui-gym setup

.venv/installed: pyproject.toml constraints.txt .python-version
	@$(PYTHON) --version || { echo "Install $(PYTHON), as with 'uv python install', or set PYTHON"; exit 1; }
	test "$$($(BIN)/python --version 2>&1)" = "$$($(PYTHON) --version)" || $(PYTHON) -m venv --clear .venv
	$(BIN)/pip install --constraint constraints.txt --editable ".[all]"
	touch $@

demo: setup
	$(BIN)/python training/train_grpo.py --config cpu.yaml

test-setup: setup
	$(BIN)/python tests/programs.py

test: test-setup
	$(PYTEST)

test-full: test-setup
	$(PYTEST) --full

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
