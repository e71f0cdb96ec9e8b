PYTHON ?= python3
BIN := .venv/bin
export DBT_SEND_ANONYMOUS_USAGE_STATS := false

.PHONY: install run test lint lock

install: .venv/.installed

.venv/.installed: requirements.lock pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(0 if (3, 11) <= sys.version_info[:2] <= (3, 13) else "Python 3.11, 3.12 or 3.13 is needed: run make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-deps --requirement requirements.lock
	$(BIN)/pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@

run: install
	$(BIN)/dbt build
	$(BIN)/dbt show --quiet --select churn_top_assignments --limit 10

test: install
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	mkdir -p target
	CHURN_DUCKDB_PATH=target/lint.duckdb $(BIN)/sqlfluff lint models analyses

# Needs uv.
lock:
	uv pip compile pyproject.toml --group dev --universal --python-version 3.11 \
		--no-annotate --no-header --quiet --output-file requirements.lock
