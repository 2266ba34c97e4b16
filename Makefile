PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip
# Two processes share the tests. On such small inputs, more threads would only wait for each other.
PYTEST := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/python -m pytest -n 2 --dist loadfile --no-loadscope-reorder
TORCH := $(shell grep '^torch==' requirements.txt)
# On Linux, PyPI's torch brings gigabytes of CUDA. Empty this to take that one with no GPU too.
TORCH_INDEX ?= https://download.pytorch.org/whl/cpu
LABEL_STUDIO ?= build/label-studio/bin/label-studio

.PHONY: run install test test-postgresql test-package lint bench

run: install
	@exec $(BIN)/python manage.py serve --demo $(if $(PORT),--port $(PORT))

install: .venv/installed

test: .venv/installed-dev
	$(PYTEST)

test-postgresql: .venv/installed-dev
	POIWEB_TEST_ON=postgresql $(PYTEST)

test-package: .venv/installed-dev
	$(BIN)/python -m pytest tests/installed.py

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Options go in BENCH, such as BENCH="--sizes 1000". BENCH=--help lists them.
bench: .venv/installed-dev $(LABEL_STUDIO)
	$(BIN)/python -m benchmarks.everything --label-studio $(LABEL_STUDIO) $(BENCH)

# It pins another Django, so it gets an environment of its own.
build/label-studio/bin/label-studio:
	$(PYTHON) -m venv build/label-studio
	build/label-studio/bin/pip install label-studio==1.23.2

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "poiweb needs Python 3.11 or newer. Try: make run PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed: requirements.txt | $(BIN)/python
	@if [ "$$(uname)" = Linux ] && [ -n "$(TORCH_INDEX)" ] && ! nvidia-smi >/dev/null 2>&1; then \
	  echo "No NVIDIA GPU was found, so PyTorch's CPU build is installed."; \
	  $(PIP) install --quiet --no-deps --no-index $(TORCH) 2>/dev/null \
	  || $(PIP) install --no-deps --retries 1 --index-url $(TORCH_INDEX) $(TORCH) \
	  || echo "That failed, so the larger build from PyPI is installed."; \
	fi
	$(PIP) install -r requirements.txt
	@touch $@

.venv/installed-dev: requirements-dev.txt .venv/installed
	$(PIP) install -r requirements-dev.txt
	@touch $@
