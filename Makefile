# Each target sets up what it needs first, so any of them works on a fresh machine.

BIN := .venv/bin

.PHONY: run test stress bench lint constraints

# Crawls a demo site, or your list with URLS=urls.txt. Status 3 is a finished crawl with failed pages.
run:
	@scripts/setup
ifdef URLS
	@$(BIN)/crawler start "$$URLS" $(ARGS) || test $$? = 3
else
	@$(BIN)/python -m scripts.demo $(ARGS)
endif

test:
	@scripts/setup test
	$(BIN)/pytest --numprocesses auto --dist loadgroup $(ARGS)

# For example: make stress ARGS="--faults 1000 --seed 7"
stress:
	@scripts/setup
	@$(BIN)/python -m scripts.stress $(ARGS)

# For example: make bench ARGS="--tabs 3 --pages 100", then make bench ARGS=--report
bench:
	@scripts/setup
	@$(BIN)/python -m scripts.bench $(ARGS)

lint:
	@scripts/setup lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

# Pins the newest versions that pyproject.toml allows. Run it after changing a dependency.
constraints:
	@scripts/setup constraints
