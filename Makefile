PYTHON ?= python3
BIN := .venv/bin
OLDEST := .venv-oldest
TORCH := torch==2.13.0
RUN := runs/quickstart-$(shell date +%Y%m%d-%H%M%S)

.PHONY: quickstart play test test-full test-bounds test-oldest test-install soak fuzz
.PHONY: chromium check site reference benchmark examples pictures

# uv compiles no bytecode, so each module is compiled at its first import, and must be kept.
unexport PYTHONDONTWRITEBYTECODE

quickstart: .venv/has-base
	$(BIN)/python training/train.py --out $(RUN) --minutes 1 --report
	$(BIN)/gridwar match $(RUN) planner --games 40 --workers 2

play: .venv/has-viewer
	$(BIN)/gridwar play

test: check site chromium
	$(BIN)/pytest -q -n 2 --dist loadgroup --durations 10 -m "not slow"

test-full: test
	$(BIN)/pytest -q --durations 10 -m slow

test-bounds: .venv/has-dev chromium
	NUMBA_BOUNDSCHECK=1 $(BIN)/pytest -q -n 2 --dist loadgroup -m "not slow"

soak: .venv/has-dev
	$(BIN)/python -m tests.soak.run

fuzz: .venv/has-dev
	$(BIN)/pytest -q -n 2 tests/fuzz --hypothesis-profile=thorough

test-install:
	PYTHON=$(PYTHON) tests/installs.sh $(TORCH)

# An old matplotlib calls names that pyparsing has since deprecated, and PettingZoo 1.27's
# api_test warns of Dict observations in all games but its own.
test-oldest: $(OLDEST)/has-dev chromium
	$(OLDEST)/bin/pytest -q -n 2 --dist loadgroup -m "not slow" \
	    -W ignore::pyparsing.PyparsingDeprecationWarning \
	    -W "ignore:Observation space for each agent probably should be" \
	    -W "ignore:Observation is not a NumPy array"

chromium:
	@tests/viewer/find_chromium.sh --install > /dev/null

check: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

site: .venv/has-site
	$(BIN)/sphinx-build --quiet --fail-on-warning --fresh-env --conf-dir docs . site

reference: .venv/has-dev
	$(BIN)/python -m docs.option_table
	$(BIN)/python -m docs.reference

# generals-bots pins an old Numba, and a pygame that would overwrite pygame-ce.
benchmark: .venv/has-peers
	$(BIN)/pip install --quiet --disable-pip-version-check --no-deps generals-bots==2.5.0
	$(BIN)/python benchmarks/run.py --plot docs/pictures/speed.png

examples: .venv/has-dev
	for name in batched_search start_positions maskable_ppo self_play_ppo recurrent_ppo parallel_ppo \
	    clone_from_dataset jax_ppo jax_alphazero openspiel_solve; do \
	    $(BIN)/python examples/$$name.py || exit; \
	done
	examples/run_libraries.sh

pictures: .venv/has-dev chromium
	$(BIN)/python -m docs.make_pictures

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/has-base: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --disable-pip-version-check -e .
	touch $@

.venv/has-viewer: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --disable-pip-version-check -e ".[viewer]"
	touch $@

.venv/has-site: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --disable-pip-version-check -e . furo myst-parser "sphinx>=7.3"
	touch $@

# pip picks the build of torch by its own settings, and uv installs the rest several times as fast.
.venv/has-%: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --disable-pip-version-check --no-compile --no-deps $(TORCH) uv
	$(BIN)/uv pip install --quiet --python .venv $(TORCH) -e ".[train,$*]"
	touch $@

# The lowest version of each dependency, and then the newest test tools that fit them.
# An old OpenSpiel's value iteration imports cvxopt.
$(OLDEST)/has-dev: pyproject.toml
	$(PYTHON) -m venv --clear $(OLDEST)
	$(OLDEST)/bin/pip install --quiet --disable-pip-version-check uv
	$(OLDEST)/bin/uv pip compile --quiet --python $(OLDEST) --resolution lowest-direct pyproject.toml \
	    --extra train --extra viewer --extra datasets --extra ray --extra onnx --extra jax --extra openspiel \
	    -o $(OLDEST)/lowest.txt
	$(OLDEST)/bin/uv pip install --quiet --python $(OLDEST) --compile-bytecode \
	    -c $(OLDEST)/lowest.txt -e ".[train,dev]" cvxopt
	touch $@
