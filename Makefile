PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench

demo: .venv/has-passlane
	$(BIN)/passlane run overtake

# The first run compiles the kernels once, instead of once in each worker.
test: .venv/has-test
	$(BIN)/passlane run overtake --headless
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n 2

# mypy and import-linter read .mypy/passlane, whose links give the package its installed shape.
lint: .venv/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	for part in src/passlane/*.py src/passlane/*/__init__.py; do \
	  test -e ".mypy/$${part#src/}" || { echo "$$part needs a link in .mypy/passlane"; exit 1; }; done
	$(BIN)/mypy
	cd .mypy && ../$(BIN)/lint-imports --no-cache ../pyproject.toml

bench: .venv/has-peers
	$(BIN)/python benchmarks/speed.py

.venv/has-passlane: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile --editable .
	touch $@

.venv/has-%: .venv/has-passlane
	$(BIN)/pip install --quiet --no-compile --editable '.[$*]'
	touch $@
