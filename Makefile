PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: setup demo test lint wheel-test

setup: $(INSTALLED)

demo: $(INSTALLED)
	$(BIN)/cpcc demo

test: $(INSTALLED)
	$(BIN)/pytest

wheel-test: $(INSTALLED)
	.ci/wheel

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

$(INSTALLED): pyproject.toml constraints.txt
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint constraints.txt --editable '.[dev]'
	touch $@
