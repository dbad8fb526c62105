# Each target does its own set-up, in .venv. All it needs is Python 3.11 or later and a C compiler, but for the
# sanitizer, Arm and packaging targets: docs/testing.md names their tools.
PYTHON ?= python3
VENV ?= .venv
TEST_EXTRAS ?= test,spark
ARGS ?=
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)

RUN := $(VENV)/bin/
PIP := $(RUN)python -m pip --disable-pip-version-check install --quiet
export PATH := $(abspath $(RUN)):$(PATH)

# Folders are listed too, so that removing a file also rebuilds.
SOURCES := CMakeLists.txt $(shell find csrc src -name __pycache__ -prune -o -print)
INSTALL := $(PIP) --no-build-isolation -Cbuild-dir=build/make
STRICT := $(VENV)/built-for-$(TEST_EXTRAS)
# The quick tests that reach each native module. ARGS chooses others.
SANITIZED_TESTS := $(patsubst %,tests/test_%.py,algorithms counting_given export fuzzing input_files input_splitting mining \
    mining_control pruning ranking recommend rule_generation sequence_mining storage top_k transactions)

.PHONY: demo test test-c test-examples test-asan test-tsan test-arm test-packaging lint bench bench-report clean

demo: $(VENV)/built
	$(RUN)basketry rules examples/orders.csv --basket order --item product --quantity quantity \
	    --min-support 2% --min-confidence 60% --non-redundant --best-per-itemset --head 15

test: $(STRICT)
	$(RUN)python -m pytest $(ARGS)

# Builds the library and its C tests in build/$(1) with the CMake options $(2), and runs ctest with $(3).
define c_tests
	$(RUN)cmake -S . -B build/$(1) -G Ninja -DBASKETRY_TESTS=ON -DBASKETRY_WERROR=ON --log-level=WARNING $(2)
	$(RUN)cmake --build build/$(1) -j $(JOBS)
	$(RUN)ctest --test-dir build/$(1) -j $(JOBS) --output-on-failure $(3)
endef

test-c: $(VENV)/tools
	$(call c_tests,lib,)
	$(RUN)python tests/samples.py docs/embedding.md cmake >build/lib/manual.sh
	HOME=$(abspath build/home) bash -e build/lib/manual.sh
	build/example/mine | LC_ALL=C sort | diff - tests/packaging/c_example.txt

test-examples: $(STRICT)
	tests/packaging/examples.sh $(abspath $(RUN))/python

# Python itself leaks at exit, so only the C tests look for leaks. pyarrow's exceptions need libstdc++ loaded early.
test-asan: $(STRICT)
	CC=gcc $(PIP) --no-build-isolation --no-deps --upgrade --target build/asan/site -Cbuild-dir=build/asan \
	    -Ccmake.build-type=Checked -Cinstall.strip=false -Cbuild.tool-args=-j$(JOBS) \
	    -Ccmake.define.BASKETRY_TESTS=ON -Ccmake.define.BASKETRY_EMULATE_AVX512=ON \
	    -Ccmake.define.CMAKE_C_FLAGS="-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all" .
	$(RUN)ctest --test-dir build/asan -j $(JOBS) --output-on-failure
	LD_PRELOAD="$$(gcc -print-file-name=libasan.so) $$(gcc -print-file-name=libstdc++.so.6)" \
	    ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 PYTHONPATH=$(abspath build/asan/site) \
	    $(RUN)python -m pytest --capture=sys $(or $(ARGS),$(SANITIZED_TESTS))

test-tsan: $(VENV)/tools
	$(call c_tests,tsan,-DCMAKE_C_COMPILER=clang -DCMAKE_BUILD_TYPE=Checked -DCMAKE_C_FLAGS="-O1 -g1 -fsanitize=thread")

test-arm: $(VENV)/tools
	$(call c_tests,arm,--toolchain tests/c/aarch64.cmake,--exclude-regex faults)

test-packaging: $(VENV)/tools
	tests/packaging/check.sh $(or $(ARGS),3.11 newest)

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
