PYTHON_VERSION := $(shell cat .python-version)
PYTHON ?= python$(PYTHON_VERSION)
BIN := .venv/bin
export DBT_SEND_ANONYMOUS_USAGE_STATS := false
export PIP_DISABLE_PIP_VERSION_CHECK := 1

DATA ?= data
LOCK := uv pip compile pyproject.toml --extra duckdb --extra postgres --universal --python-version $(PYTHON_VERSION) --upgrade --no-annotate --no-header --quiet

# An environment is emptied only when it is for another Python: it may hold the user's packages.
define set_up
@$(PYTHON) --version 2>&1 | grep -qF 'Python $(PYTHON_VERSION).' || { echo 'Python $(PYTHON_VERSION) is needed: install it, or name it with make PYTHON=<its path>' >&2; exit 1; }
@echo 'Installing into $(1), once: a minute or two.'
@$(1)/bin/pip --version 2>&1 | grep -qF '(python $(PYTHON_VERSION))' || $(PYTHON) -m venv --clear $(1)
@$(1)/bin/pip install --quiet --no-deps --requirement $<
@$(1)/bin/pip install --quiet --no-deps --no-build-isolation --editable .
@touch $@
endef

.PHONY: install install-spark run year report test test-spark lint lock bench-uplift bench-loop bench-value bench-evidence bench-scale

install: .venv/.installed

.venv/.installed: requirements.lock pyproject.toml
	$(call set_up,.venv)

install-spark: .venv/.spark-installed
	@command -v java > /dev/null || [ -n "$$JAVA_HOME" ] || echo "A local Spark also needs Java 17 or 21, which was not found."

.venv/.spark-installed: requirements-spark.lock .venv/.installed
	$(BIN)/pip install --quiet --no-deps --requirement $<
	touch $@

run: install
	@$(BIN)/python -m demo.progress
	@$(BIN)/dbt show --quiet --select churn_top_assignments --limit 5
	@$(BIN)/python -m churn_bandit.report
	@echo 'Next: make year plays a year of rounds, and docs/tutorial.md starts on your own data.'

year: install
	@$(BIN)/python -m demo.year

report: install
	$(BIN)/python -m churn_bandit.report

test: install
	$(BIN)/pytest --numprocesses 2 --dist loadgroup

test-spark: install-spark
	$(BIN)/pytest tests/spark

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	mkdir -p target
	CHURN_DUCKDB_PATH=target/lint.duckdb $(BIN)/sqlfluff lint models analyses

# causalml's generator depends on the order of a set.
bench-uplift: .venv-bench/.installed
	PYTHONHASHSEED=0 .venv-bench/bin/python -m benchmarks.uplift --data $(DATA) $(if $(QUICK),--quick)

bench-loop: install
	rm -rf target/bench-loop
	$(BIN)/python -m benchmarks.loop --plot docs/images/loop.png

bench-value: install
	$(BIN)/python -m benchmarks.value --data $(DATA)

bench-evidence: install
	$(BIN)/python -m benchmarks.evidence

bench-scale: install-spark .venv-bench/.installed
	$(BIN)/python -m benchmarks.scale --parts duckdb postgres million prepared short-log spark
	.venv-bench/bin/python -m benchmarks.scale --parts forest

.venv-bench/.installed: benchmarks/requirements.lock pyproject.toml
	$(call set_up,.venv-bench)

# Needs uv.
lock:
	$(LOCK) --group dev --output-file requirements.lock
	$(LOCK) --group dev --extra spark --constraints requirements.lock --output-file requirements-spark.lock
	$(LOCK) --group dev --group peers --output-file benchmarks/requirements.lock
