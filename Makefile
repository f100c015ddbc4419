PYTHON ?= python3
BIN := .venv/bin
TORCH := torch==2.13.0
RUN := runs/quickstart-$(shell date +%Y%m%d-%H%M%S)

.PHONY: quickstart test check benchmark

quickstart: .venv/has-train
	$(BIN)/python training/train.py --out $(RUN) --minutes 3
	$(BIN)/gridwar match $(RUN) greedy --games 400

test: check
	$(BIN)/pytest -q -n 2 --durations 10

check: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/has-peers
	$(BIN)/python benchmarks/run.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/has-%: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --disable-pip-version-check $(TORCH) -e ".[train,$*]"
	touch $@
