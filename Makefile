PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test test-all test-oldest lint bench simulate docs examples

demo: $(VENV)/.has-core
	$(BIN)/fourfold evaluate examples/breast_cancer.csv --positive malignant

test: $(VENV)/.has-test
	$(BIN)/python -m pytest -m "not slow"

# Also needs Java 17 for Spark, and Chromium.
test-all: $(VENV)/.has-test-all
	$(BIN)/python -m pytest --no-skips

test-oldest:
	PIP_CONSTRAINT=$(CURDIR)/tests/oldest.txt $(MAKE) test VENV=$(VENV)-oldest

lint: $(VENV)/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.has-bench
	$(BIN)/python benchmarks/speed.py
	$(BIN)/python benchmarks/report.py

simulate: $(VENV)/.has-sklearn
	$(BIN)/python benchmarks/interval_coverage.py
	$(BIN)/python benchmarks/score_coverage.py
	$(BIN)/python benchmarks/error_rates.py
	$(BIN)/python benchmarks/multilabel_coverage.py
	$(BIN)/python benchmarks/task_coverage.py
	$(BIN)/python benchmarks/validation_coverage.py
	$(BIN)/python benchmarks/studies.py

docs: $(VENV)/.has-core
	$(BIN)/python docs/metric_reference.py > docs/metrics.md

examples: $(VENV)/.has-test-all
	$(BIN)/python examples/make_examples.py
	$(BIN)/python examples/make_cells.py
	$(BIN)/python examples/make_rapid_test.py
	$(BIN)/python examples/tag_entities.py

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.has-core: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

$(VENV)/.has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	@touch $@
