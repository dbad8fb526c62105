# Each target does its own set-up, in .venv. All it needs is Python 3.11 or later and a C compiler.
PYTHON ?= python3
VENV ?= .venv
TEST_EXTRAS ?= test
ARGS ?=

RUN := $(VENV)/bin/
PIP := $(RUN)python -m pip --disable-pip-version-check install --quiet
export PATH := $(abspath $(RUN)):$(PATH)

# Folders are listed too, so that removing a file also rebuilds.
SOURCES := CMakeLists.txt $(shell find csrc src -name __pycache__ -prune -o -print)
INSTALL := $(PIP) --no-build-isolation -Cbuild-dir=build/make
STRICT := $(VENV)/built-for-$(TEST_EXTRAS)

.PHONY: demo test lint bench bench-report clean

demo: $(VENV)/built
	$(RUN)basketry rules examples/orders.csv --basket order --item product --quantity quantity \
	    --min-support 2% --min-confidence 60% --non-redundant --best-per-itemset --head 15

test: $(STRICT)
	$(RUN)python -m pytest $(ARGS)

lint: $(STRICT) $(VENV)/linters
	$(RUN)ruff check .
	$(RUN)ruff format --check .
	$(RUN)mypy

bench: $(VENV)/built $(VENV)/peers
	$(RUN)python -m bench run $(ARGS)

bench-report: $(VENV)/built $(VENV)/peers
	$(RUN)python -m bench render $(ARGS)

clean:
	rm -rf build $(VENV)

$(VENV)/tools: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(PIP) "pip>=23.1" "scikit-build-core>=0.10" "cython>=3.1" cmake ninja
	@touch $@

# A newer compiler's new warnings must not stop a user, so only the tests' build makes them errors.
$(VENV)/built: $(VENV)/tools $(SOURCES)
	@rm -f $(VENV)/built*
	$(INSTALL) -Ccmake.define.BASKETRY_WERROR=OFF .
	@touch $@

$(STRICT): $(VENV)/tools $(SOURCES)
	$(INSTALL) -Ccmake.define.BASKETRY_WERROR=ON ".[$(TEST_EXTRAS)]"
	@touch $@ $(VENV)/built

$(VENV)/linters: $(VENV)/tools
	$(PIP) ruff mypy
	@touch $@

$(VENV)/peers: $(VENV)/tools bench/requirements.txt
	$(PIP) -r bench/requirements.txt
	@touch $@
