PYTHON ?= python3
BIN := .venv/bin
# Third-party pages and recorded sites, which the benchmarks need and the repository cannot hold.
CORPUS ?= $(or $(WEBIE_CORPUS),../shared)

.PHONY: demo test test-mysql lint bench

demo: .venv/installed
	$(BIN)/python -m demo

test: lint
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

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install -q -e ".[web]"
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install -q -e ".[dev]"
	touch $@
