PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/installed
SPREAD := --numprocesses=auto --maxprocesses=4 --dist=loadfile --no-loadscope-reorder
# Or every job, command and test would compile the source anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test test-servers lint install

# Options go in ARGS: make run ARGS="--port 8080"
run: $(INSTALLED)
	@exec $(BIN)/parlascope serve $(ARGS)

test: $(INSTALLED)
	$(BIN)/pytest $(SPREAD) $(ARGS)

# The tests that depend on the database and the broker, on PostgreSQL and Redis with two workers.
test-servers: $(INSTALLED)
	PARLASCOPE_TEST_SERVERS=1 $(BIN)/pytest $(SPREAD) $(ARGS) \
		$(addprefix tests/annotation/test_,labelling.py datasets.py later_rounds.py) \
		$(addprefix tests/parlascope/test_,jobs.py job_parts.py) \
		tests/parlascope/test_real_worker.py::test_a_killed_worker_is_replaced_and_its_job_finishes \
		$(addprefix tests/api/test_,example.py operations.py)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/djangofmt --check templates
	PARLASCOPE_HOME=.mypy_cache/home $(BIN)/mypy
	$(BIN)/lint-imports

install: $(INSTALLED)

$(INSTALLED): requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Parlascope needs Python 3.11 or newer. Try: make run PYTHON=python3.11")'
	@echo "Installing into $(VENV). The first time, this takes a few minutes."
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --requirement requirements.txt
	$(BIN)/pip install --quiet --no-deps --editable .
	touch $@
