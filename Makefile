# Needs only Python 3.11+ and make.
#
#   make run                              a real model with no key, beside the baselines
#   make run MODEL=openai:gpt-4.1-mini    your model; ARGS="..." adds options of `sixtries eval`
#   make test                             the tests, less those that need a large download
#   make test-all                         all of them, if llama-server and Chromium are on PATH
#   make check-install                    each extra, from a wheel and from git, in clean venvs
#   make lint                             ruff, mypy and import-linter

PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --no-compile \
	--constraint constraints.txt
UV := $(BIN)/uv --quiet
EVAL := $(BIN)/sixtries eval

EXTRAS := llm,local,serve,mcp,browser,gymnasium,textarena,trl,train,inspect,ray,dev
# Their pins clash with the others', so each gets a venv of its own.
APART := verifiers openreward

SMOL := HuggingFaceTB/SmolLM2-135M-Instruct
BASELINES := --player random --player entropy --player optimal

# pip leaves compiling to the first import, which is quicker, as long as the result is kept.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test test-all everything lint check-install models
.DELETE_ON_ERROR:

ifndef MODEL
run: $(VENV)/.local
	@echo "Playing with $(SMOL) (270 MB, downloaded from huggingface.co on first use)."
	@$(EVAL) --model hf:$(SMOL) --player workflow --assist none --assist choices $(BASELINES) \
		--variant Wordle-v0 --limit 4 --temperature 0.7 --max-tokens 24 --max-rejections 6 $(ARGS); \
	status=$$?; [ $$status = 2 ] || exit $$status; \
	echo "The model could not be used, so the baselines play alone."; \
	$(EVAL) $(BASELINES) --variant Wordle-v0 --limit 4
	@printf '\n%s\n%s\n%s\n' "SmolLM2 is tiny, and plays badly. For a stronger model, set its key or start its server:" \
		"  OPENAI_API_KEY=... make run MODEL=openai:gpt-4.1-mini" "  make run MODEL=ollama:qwen3:8b"
else
run: $(VENV)/$(if $(filter hf:%,$(MODEL)),.local,.llm)
	@$(EVAL) --model "$(MODEL)" --player workflow $(BASELINES) --variant Wordle-v0 --limit 20 $(ARGS)
endif

test: $(VENV)/.dev
	$(BIN)/pytest $(ARGS)

test-all: everything test

everything: models $(VENV)/.all $(APART:%=.cache/venvs/%/.made)

check-install: $(VENV)/.dev
	$(BIN)/python scripts/check_install.py $(ARGS)

lint: $(VENV)/.all
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

models: $(VENV)/.local
	@echo "Fetching SmolLM2-135M and SmolLM2-360M from huggingface.co (1 GB, once)."
	@for size in 135M 360M; do $(BIN)/hf download --quiet HuggingFaceTB/SmolLM2-$$size-Instruct \
		--include '*.json' --include model.safetensors --exclude '*/*' || exit 1; done

$(VENV)/.made:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("sixtries needs Python 3.11 or newer: make PYTHON=/path/to/it")'
	$(PYTHON) -m venv $(VENV)
	@touch $@

$(VENV)/.llm: $(VENV)/.made pyproject.toml constraints.txt
	@echo "Downloading the packages for sixtries and the providers' clients."
	@$(PIP) --editable '.[llm]'
	@touch $@

$(VENV)/.dev: $(VENV)/.made pyproject.toml constraints.txt
	@echo "Downloading the packages for sixtries, the providers' clients and the tests."
	@$(PIP) --editable '.[llm,dev]'
	@touch $@

$(VENV)/.all: $(VENV)/.dev $(VENV)/.local
	@echo "Downloading the packages for every extra."
	@$(UV) pip install --python $(BIN)/python --constraint constraints.txt --editable '.[$(EXTRAS)]'
	@touch $@

.cache/venvs/%/.made: tests/adapters/venvs/%.txt pyproject.toml | $(VENV)/.dev
	@echo "Downloading the packages for $*."
	@$(UV) venv --clear --python $(BIN)/python $(@D)
	@$(UV) pip install --python $(@D)/bin/python --requirement $<
	@touch $@

# On Linux, plain torch is a CUDA build of several GB. So with no NVIDIA GPU, take a CPU build:
# one that pip already knows of, or else PyTorch's own, which uv can find.
$(VENV)/.local: $(VENV)/.made pyproject.toml constraints.txt
	@echo "Downloading the packages for sixtries, torch and transformers."
	@if [ "$$(uname)" = Linux ] && ! nvidia-smi >/dev/null 2>&1; then \
		torch="$$(grep '^torch==' constraints.txt)"; \
		$(PIP) --no-deps "$$torch+cpu" 2>/dev/null \
		|| { $(PIP) uv && $(BIN)/uv pip install --quiet --python $(BIN)/python --no-deps \
			--torch-backend cpu "$$torch"; } \
		|| echo "No CPU build of torch is in reach, so taking the usual one, which is several GB."; \
	fi
	@$(PIP) --editable '.[local]'
	@touch $@
