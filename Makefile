# Needs only Python 3.11+ and make.
#
#   make run                              a real model with no key, beside the baselines
#   make run MODEL=openai:gpt-6-luna      your model; ARGS="..." adds options of `sixtries eval`
#   make quick                            a part of the tests of every package, in about a minute
#   make test                             the tests, less those that need a large download;
#                                         ARGS="..." adds options of pytest, such as -n 0 for one process
#   make test-all                         all of them, if llama-server, ollama and Chromium are on PATH
#   make check-install                    each extra, from a wheel and from git, in clean venvs
#   make lint                             ruff, mypy and import-linter

PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --no-compile \
	--constraint constraints.txt
UV := $(BIN)/uv --quiet
# uv is several times quicker, but only pip knows of a mirror or a proxy in pip's own settings.
install = $(UV) pip install --python $(BIN)/python --constraint constraints.txt --editable '.[$1]' \
	|| $(PIP) --editable '.[$1]'
EVAL := $(BIN)/sixtries eval

DEV := llm,dev
EXTRAS := $(DEV),local,serve,mcp,browser,gymnasium,rl,textarena,trl,train,inspect,ray
# Their pins clash with the others', so each gets a venv of its own.
APART := verifiers openreward openenv agents

SMOL := HuggingFaceTB/SmolLM2-135M-Instruct
BASELINES := --player random --player entropy --player optimal

# The installs leave compiling to the first import, which is quicker, as long as the result is kept.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run quick test test-all everything lint check-install models kernels
.DELETE_ON_ERROR:

ifndef MODEL
run: $(VENV)/.local
	@echo "Playing with $(SMOL) (270 MB, downloaded from huggingface.co on first use)."
	@$(EVAL) --model hf:$(SMOL) --player workflow --assist none --assist choices --example yes $(BASELINES) \
		--variant Wordle-v0 --limit 4 --temperature 0.3 --max-tokens 128 --max-rejections 3 $(ARGS); \
	status=$$?; [ $$status = 2 ] || exit $$status; \
	echo "The model could not be used, so the baselines play alone."; \
	$(EVAL) $(BASELINES) --variant Wordle-v0 --limit 4
	@printf '\n%s\n%s\n%s\n' "SmolLM2 is tiny, and plays badly. For a stronger model, set its key or start its server:" \
		"  OPENAI_API_KEY=... make run MODEL=openai:gpt-6-luna" "  make run MODEL=ollama:qwen3:8b"
else
run: $(VENV)/$(if $(filter hf:%,$(MODEL)),.local,.llm)
	@$(EVAL) --model "$(MODEL)" --player workflow $(BASELINES) --variant Wordle-v0 --limit 20 $(ARGS)
endif

# Of each package, files that neither wait nor search for long. They run in one process, as every
# further one would spend seconds on the same imports.
QUICK := test_promises.py game reading hosts stats adapters \
	importing/test_import.py importing/test_harnesses.py importing/test_adapters_logs.py \
	engine/test_engine.py engine/test_store.py models/test_reading.py models/test_surrogates.py \
	players/test_parsing.py players/test_text_levels.py players/test_tool_levels.py \
	review/test_clue_faults.py review/test_grades.py environment/test_catalogue.py \
	report/test_view.py report/test_progress.py report/test_harder_tests.py \
	evaluation/test_referee.py training/test_conversations.py \
	cli/test_games.py cli/test_hint.py cli/test_play_tasks_compare.py cli/test_report.py \
	cli/test_review.py
quick: kernels
	$(BIN)/pytest --quiet -rfE --no-extras $(addprefix tests/,$(QUICK)) $(ARGS)

# A file stays on one worker, so that its fixtures are made once.
test: kernels
	$(BIN)/pytest --numprocesses auto --dist loadfile $(ARGS)

# Or every worker would compile them for itself.
kernels: $(VENV)/.dev
	@$(BIN)/python -c 'from sixtries.engine.solver import load_kernels; load_kernels()'

test-all: everything test

everything: models $(VENV)/.all $(APART:%=.cache/venvs/%/.made)

check-install: $(VENV)/.dev
	$(BIN)/python scripts/check_install.py $(ARGS)

lint: $(VENV)/.all
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Loading fetches just the files that a run reads, by name: some mirrors cannot list a repository.
LOAD := from sixtries.models.local.checkpoint import load_checkpoint; load_checkpoint
models: $(VENV)/.local
	@echo "Fetching SmolLM2-135M, SmolLM2-360M and SmolVLM-256M from huggingface.co (1.5 GB, once)."
	@for name in SmolLM2-135M SmolLM2-360M SmolVLM-256M; do \
		$(BIN)/python -c "$(LOAD)('HuggingFaceTB/$$name-Instruct')" || exit 1; done

$(VENV)/.made:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("sixtries needs Python 3.11 or newer: make PYTHON=/path/to/it")'
	$(PYTHON) -m venv $(VENV)
	@touch $@

$(VENV)/.uv: $(VENV)/.made constraints.txt
	@$(PIP) uv
	@touch $@

$(VENV)/.llm: $(VENV)/.uv pyproject.toml
	@echo "Downloading the packages for sixtries and the providers' clients."
	@$(call install,llm)
	@touch $@

$(VENV)/.dev: $(VENV)/.uv pyproject.toml
	@echo "Downloading the packages for sixtries, the providers' clients and the tests."
	@$(call install,$(DEV))
	@touch $@

$(VENV)/.all: $(VENV)/.dev $(VENV)/.local
	@echo "Downloading the packages for every extra."
	@$(call install,$(EXTRAS))
	@touch $@

.cache/venvs/%/.made: tests/adapters/venvs/%.txt pyproject.toml | $(VENV)/.dev
	@echo "Downloading the packages for $*."
	@$(UV) venv --clear --python $(BIN)/python $(@D)
	@$(UV) pip install --python $(@D)/bin/python --requirement $<
	@touch $@

# On Linux, plain torch is a CUDA build of several GB. So with no NVIDIA GPU, take a CPU build:
# one that pip already knows of, or else PyTorch's own, which uv can find.
$(VENV)/.local: $(VENV)/.uv pyproject.toml
	@echo "Downloading the packages for sixtries, torch and transformers."
	@if [ "$$(uname)" = Linux ] && ! nvidia-smi >/dev/null 2>&1; then \
		torch="$$(grep '^torch==' constraints.txt)"; \
		$(PIP) --no-deps "$$torch+cpu" 2>/dev/null \
		|| $(UV) pip install --python $(BIN)/python --no-deps --torch-backend cpu "$$torch" \
		|| echo "No CPU build of torch is in reach, so taking the usual one, which is several GB."; \
	fi
	@$(call install,local)
	@touch $@
