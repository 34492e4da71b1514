BIN := .venv/bin
INSTALLED := .venv/installed
SIDE_BY_SIDE := --numprocesses 2 --dist loadfile

.PHONY: run test test-servers lint install lock

# For instance: make run ARGS="--port 8080 papers.xml.gz"
run: $(INSTALLED)
	exec $(BIN)/litrec serve $(ARGS)

test: $(INSTALLED)
	scripts/find-browser
	$(BIN)/pytest $(SIDE_BY_SIDE) $(ARGS)

# The same suite on a throwaway PostgreSQL and Redis, with the tests that need them.
test-servers: $(INSTALLED)
	scripts/with-servers $(BIN)/pytest $(SIDE_BY_SIDE) $(ARGS)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	LITREC_DATA_DIR=.venv/lint-data $(BIN)/mypy
	$(BIN)/lint-imports

install: $(INSTALLED)

$(INSTALLED): requirements.txt pyproject.toml .python-version
	scripts/make-venv .venv
	$(BIN)/pip install --requirement requirements.txt
	$(BIN)/pip install --no-deps --editable .
	touch $@

lock:
	scripts/lock
