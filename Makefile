PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
# The tests start EchoInk hundreds of times, and each would compile it afresh.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-agents test-install lint check bench pictures translations lock

demo: $(READY) ## Open the app on a scratch copy of the example vault
	$(BIN)/echoink --demo

test: $(READY) ## Every test that needs no installed agent
	$(BIN)/pytest -n auto

test-agents: $(READY) ## Install the real agents (needs npm) and drive them against the mock model
	tests/real/rig/install $${ECHOINK_TEST_AGENTS:-.agents} codex opencode claude gemini hermes
	$(BIN)/pytest -n 2 -m real_agents

test-install: $(READY) ## Install from a wheel and from this repository, and try both
	$(BIN)/pytest -n 2 -m installs

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

check: lint test

bench: $(READY) ## See docs/performance.md
	$(BIN)/python -m benchmarks $(ONLY)

pictures: $(READY) ## Take the manual's pictures again
	$(BIN)/python -m docs.pictures.take

translations: $(READY) ## Bring the Chinese catalogue up to date with the source, and compile it
	$(BIN)/pybabel -q extract --no-location --project EchoInk -o .venv/echoink.pot echoink_tui
	$(BIN)/pybabel -q update --domain echoink -i .venv/echoink.pot -d echoink_tui/locales \
		--init-missing --locale zh --no-fuzzy-matching --ignore-obsolete --ignore-pot-creation-date
	$(BIN)/pybabel -q compile --domain echoink -d echoink_tui/locales

lock: ## Needs uv
	uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		pyproject.toml --group dev -o requirements-dev.txt

$(READY): requirements-dev.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --requirement requirements-dev.txt
	$(BIN)/python -m pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@
