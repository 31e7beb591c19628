# Every target sets up what it needs, in .venv and .tools. See docs/how-to/develop.md.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --system-certs --compile-bytecode --python .venv \
	--constraint constraints.txt
PROTOC := $(BIN)/python -m grpc_tools.protoc -Iproto proto/polaudit/contracts/messages.proto

.PHONY: demo demo-cluster test quick lint install install-local kafka cluster-tools generated \
	compiled constraints bench bench-large
.NOTPARALLEL:

demo:
	@echo "The demo downloads about 0.3 GB of libraries, then PyTorch (about 3 GB on Linux) and two"
	@echo "models (1 GB), unless they are here already."
	@$(MAKE) --no-print-directory .venv/base
	@echo; echo "First, the study's own report on 27 models, to read while the rest installs and runs."
	@$(BIN)/polaudit analyze --study --out demo-results/study
	@$(MAKE) --no-print-directory .venv/local
	@echo
	@$(BIN)/polaudit run examples/demo.yaml --out demo-results/audit

demo-cluster: .venv/base kafka
	@$(BIN)/python -m scripts.demo_cluster

# Many tests wait on other processes, so four workers suit two cores.
# tests/conftest.py groups and orders them.
test: .venv/dev compiled
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n 4 --dist loadgroup \
		--no-loadscope-reorder

quick: .venv/dev compiled
	$(BIN)/pytest -q -n 2 -m "not slow"

# Where PYTHONDONTWRITEBYTECODE is set, every process that a test starts would compile polaudit anew.
compiled: .venv/dev
	@$(BIN)/python -m compileall -q services tests/support

lint: .venv/dev .venv/local
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

generated: .venv/dev
	$(PROTOC) --python_out=services --pyi_out=services
	$(BIN)/python -m scripts.command_reference >docs/reference/commands.md

install: .venv/base
install-local: .venv/local

kafka:
	@scripts/fetch-kafka.sh

cluster-tools:
	@scripts/fetch-cluster-tools.sh

bench: .venv/dev .venv/local compiled kafka .tools/peers/installed
	$(BIN)/python -m benchmarks.calls
	$(BIN)/python -m benchmarks.forecast
	$(BIN)/python -m benchmarks.money
	$(BIN)/python -m benchmarks.local_peer

bench-large: .venv/dev compiled kafka
	$(BIN)/python -m benchmarks.scale
	$(BIN)/python -m benchmarks.analysis
	$(BIN)/python -m benchmarks.analysis sizes
	$(BIN)/python -m benchmarks.opening
	$(BIN)/python -m benchmarks.large_replies
	$(BIN)/python -m benchmarks.features
	$(BIN)/python -m benchmarks.status
	$(BIN)/python -m benchmarks.deployment
	$(BIN)/python -m benchmarks.deployment dashboards

.tools/peers/installed: benchmarks/peers.txt | $(BIN)/uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .tools/peers
	$(BIN)/uv pip install --quiet --system-certs --compile-bytecode --python .tools/peers -r $<
	@touch $@

# Keeps the pins that still fit. Delete the file first to upgrade them all.
constraints: $(BIN)/uv
	$(BIN)/uv pip compile --quiet --system-certs --universal --python-version 3.11 --all-extras \
		--no-header --no-annotate --output-file constraints.txt pyproject.toml

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"polaudit needs Python 3.11 or later. Name one, as in: make PYTHON=python3.12")'
	@$(PYTHON) -m venv .venv
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check 'uv==0.14.*'

.venv/base: pyproject.toml constraints.txt | $(BIN)/uv
	@echo "Installing polaudit into .venv"
	@$(INSTALL) --editable .
	@touch $@

.venv/dev .venv/local: .venv/%: pyproject.toml constraints.txt | $(BIN)/uv
	@echo "Installing polaudit[$*] into .venv"
	@$(INSTALL) --editable '.[$*]'
	@touch $@
