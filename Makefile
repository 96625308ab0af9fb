# Builds oath and installs the Z3 release that its tests and figures are measured with.

CARGO ?= cargo
PYTHON ?= python3
# `--all-features` adds the tests that need ../shared or other programs.
TEST_FLAGS ?=

# The wheel depends on the same release, so the pin is read from there.
Z3_PACKAGE := $(shell grep -o 'z3-solver==[0-9.]*' pyproject.toml)
Z3 := .tools/bin/z3
Z3_STAMP := .tools/$(subst ==,-,$(Z3_PACKAGE)).installed

export OATH_Z3 := $(CURDIR)/$(Z3)
export CARGO_TARGET_DIR := $(CURDIR)/target

.PHONY: build z3 demo check-examples check-released lock-examples lock-library test test-all bench lint wheel test-wheel test-mcp clean
.NOTPARALLEL:

# The link lets oath find Z3 beside itself when it is run without make.
build: z3
	$(CARGO) build --release --locked -p oath
	ln -sf ../../$(Z3) target/release/z3

z3: $(Z3_STAMP)

# A Python may come without pip or without venv, and either will do.
$(Z3_STAMP):
	if $(PYTHON) -m pip --version >/dev/null 2>&1; then python=$(PYTHON); \
	else $(PYTHON) -m venv .tools/venv && python=.tools/venv/bin/python; fi && \
	$$python -m pip install --quiet --disable-pip-version-check --upgrade --target .tools '$(Z3_PACKAGE)'
	$(Z3) -version
	touch $@

demo: build
	rm -rf target/demo
	OATH_STORE=target/demo/codebase OATH_CACHE=target/demo/cache target/release/oath prove examples/proven

EXAMPLES := examples/proven examples/wrong --lock examples/oath-proofs.lock --no-cache
PROVE := target/release/oath prove --require-proven --no-cache

check-examples: build
	target/release/oath check $(EXAMPLES) --frozen
	PATH='$(CURDIR)/target/release':"$$PATH" examples/payments/tour.sh
	rm -rf target/realistic
	$(PROVE) --store target/realistic/rooms examples/realistic/meeting-rooms.oath
	$(PROVE) --store target/realistic/avl examples/realistic/avl-tree.oath
	target/release/oath fmt --check examples/proven examples/realistic
	target/release/oath put --store target/realistic/vending examples/realistic/vending-machine.oath
	$(PROVE) --store target/realistic/vending step run

# Searches afresh for every proof.
lock-examples: build
	rm -f examples/oath-proofs.lock
	target/release/oath check $(EXAMPLES) --update --accept 'examples/wrong is false on purpose'
	rm -f examples/payments/oath-proofs.lock
	target/release/oath check --lock examples/payments/oath-proofs.lock --no-cache --update

# Searches afresh for the proofs of the standard library's laws, which the next build ships.
lock-library: build
	rm -rf target/library
	$(PROVE) --store target/library -j 1 toolchain/syntax/std
	cp target/library/notes/proofs.jsonl toolchain/workspace/src/library-plans.jsonl

test: z3
	$(CARGO) test --locked --workspace $(TEST_FLAGS)

test-all: TEST_FLAGS = --all-features
test-all: test test-mcp check-released test-wheel

check-released: build
	$(PYTHON) ../shared/bin/check-released --oath target/release/oath

bench: build
	$(CARGO) bench --locked -p oath-solver-tests -p oath-compiler -p oath --all-features --bench '*'

lint:
	$(CARGO) fmt --all --check
	$(CARGO) clippy --locked --workspace --all-targets --all-features -- -D warnings

# maturin builds in the same target folder, so it reuses what `build` compiled. Under pip it
# tags a wheel for this machine alone, unless it is asked for the manylinux tag that the binary earns.
wheel:
	rm -rf dist
	MATURIN_PEP517_ARGS='--compatibility pypi' $(PYTHON) -m pip wheel --quiet --disable-pip-version-check --no-deps --wheel-dir dist .

test-wheel: wheel
	PYTHON='$(PYTHON)' solver-tests/wheel.sh dist/*.whl examples/proven

test-mcp: build .tools/mcp-client/installed
	.tools/mcp-client/bin/python solver-tests/mcp-client/author.py

.tools/mcp-client/installed: solver-tests/mcp-client/requirements.txt
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet --disable-pip-version-check -r $<
	touch $@

clean:
	rm -rf target dist .tools
