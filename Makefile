PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin
# Three processes keep two cores busy, since many tests wait.
PYTEST := -m pytest --numprocesses 3 --dist worksteal --timeout 400
# The tests start hundreds of Python processes, which should not compile their code each time.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: setup run demo lint quick test test-rest test-sweeps test-all coverage lock bench

setup: .venv/.installed
	@$(BIN)/python -c 'import os; from grader.sandbox.host.pool import Pool; Pool.open(os.environ.get("GRADER_RUNTIME", "auto")).close()' 2>/dev/null || { \
	    echo "No container runtime works here yet."; \
	    .ci/apt-install bubblewrap libseccomp2; $(BIN)/grader doctor; }

.venv/.installed: requirements.lock pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit("Python 3.11 or later is needed: set PYTHON=." if sys.version_info < (3, 11) else 0)'
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || .ci/apt-install python3-venv
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements.lock
	$(BIN)/pip install --quiet --no-deps --no-build-isolation --editable .
	@touch $@

run: setup
	$(BIN)/grader serve --port $(PORT)

demo: setup
	$(BIN)/grader serve --port $(PORT) --demo

lint: .venv/.installed
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

# tests/support/speeds.py says which tests are quick, and which exhaustive.
quick: .venv/.installed
	$(BIN)/pytest --numprocesses auto --dist worksteal --timeout 100 -m quick

test: setup lint
	$(BIN)/python $(PYTEST) -m "not exhaustive"

test-rest: setup
	@ls /usr/lib/postgresql/*/bin/initdb >/dev/null 2>&1 || .ci/apt-install postgresql || true
	$(BIN)/python $(PYTEST) -m "exhaustive and not sweep"

test-sweeps: setup
	$(BIN)/python $(PYTEST) -m sweep

test-all: test test-rest test-sweeps

coverage: setup
	$(BIN)/coverage erase
	$(BIN)/coverage run $(PYTEST) -m "not exhaustive"
	$(BIN)/coverage combine --quiet
	$(BIN)/coverage report

# This target needs uv.
lock:
	uv pip compile --quiet --universal --python-version 3.11 --extra dev --no-header --no-annotate \
	    --output-file requirements.lock pyproject.toml

bench: setup
	@$(BIN)/python -c "import test.test_textwrap" 2>/dev/null || .ci/apt-install libpython3.11-testsuite
	for name in speed breakdown crowding faults diagnosis feedback grouping audit fidelity fuzz pages backlog seeds copying; do $(BIN)/python -m tests.benchmarks.$$name; done
