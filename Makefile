PYTHON ?= python3
BIN := .venv/bin
# Third-party pages and recorded sites, which the benchmarks need and the repository cannot hold.
CORPUS ?= $(or $(WEBIE_CORPUS),../shared)

.PHONY: demo test test-mysql lint bench lock

demo: .venv/installed
	$(BIN)/python -m demo

# The tests start webie hundreds of times, and with PYTHONDONTWRITEBYTECODE each start would compile it anew.
test: lint
	$(BIN)/python -m compileall -q webie
	$(BIN)/pytest -n auto --maxprocesses 4 -q

# The database tests on MySQL itself. Needs micromamba, and on Arm qemu-user-static.
test-mysql: .venv/installed-dev .venv/mysql/mysqld
	TEST_MYSQLD=$(abspath .venv/mysql/mysqld) $(BIN)/pytest -q -k mariadb

.venv/mysql/mysqld:
	scripts/install_mysql.sh .venv/mysql

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed-dev
	$(BIN)/python -m bench.crawl --corpus $(CORPUS)
	$(BIN)/python -m bench.interfaces --corpus $(CORPUS)

# Pins what CI and the image install, keeping the pins that still fit. Needs uv.
lock:
	uv pip compile -q pyproject.toml --all-extras --universal --python-version 3.11 --no-annotate --no-header \
		--no-emit-package pip --no-emit-package setuptools -o requirements.lock

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml requirements.lock | $(BIN)/python
	$(BIN)/pip install -q -c requirements.lock -e ".[web]"
	touch $@

.venv/installed-dev: pyproject.toml requirements.lock | $(BIN)/python
	$(BIN)/pip install -q -c requirements.lock -e ".[dev]"
	touch $@
