PYTHON ?= python3
BIN := .venv/bin
TORCH ?= torch==2.13.0

.PHONY: demo test test-all lint bench

demo: .venv/has-passlane
	$(BIN)/passlane run overtake

# The first run compiles the kernels once, instead of once in each worker.
test: .venv/has-test
	$(BIN)/passlane run overtake --headless
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n 2

# `test` skips what needs PyTorch, OpenCV or Dask. This installs them first.
test-all: .venv/has-learn .venv/has-vision .venv/has-cluster
	$(MAKE) test

# mypy and import-linter read .mypy/passlane, whose links give the package its installed shape.
lint: .venv/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	for part in src/passlane/*.py src/passlane/*/__init__.py; do \
	  test -e ".mypy/$${part#src/}" || { echo "$$part needs a link in .mypy/passlane"; exit 1; }; done
	$(BIN)/mypy
	cd .mypy && ../$(BIN)/lint-imports --no-cache ../pyproject.toml

bench: .venv/has-peers .venv/has-test
	$(BIN)/python benchmarks/everything.py

.venv/has-passlane: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

# PyTorch comes first and by its exact version, or else pip takes the newest, with gigabytes of CUDA.
.venv/has-learn: .venv/has-passlane
	$(BIN)/pip install --quiet $(TORCH)
	$(BIN)/pip install --quiet --editable '.[learn]'
	touch $@

.venv/has-%: .venv/has-passlane
	$(BIN)/pip install --quiet --editable '.[$*]'
	touch $@
