# The front door. Every target sets up what it needs; make/ has one file for each part.
PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
JOBS := $(shell getconf _NPROCESSORS_ONLN)
PYTEST := $(BIN)/pytest --quiet --numprocesses $(JOBS) --maxprocesses 8 --dist loadfile
export PATH := $(BIN):$(PATH)

.PHONY: example test lint format bench clean
.DEFAULT_GOAL := example

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

# Installs the tools of one extra of pyproject.toml.
$(VENV)/.extra-%: pyproject.toml | $(VENV)/.installed
	$(BIN)/pip install --quiet --config-settings build-dir=$(VENV)/build ".[$*]"
	touch $@

include make/*.mk

clean:
	rm -rf build dist $(VENV)
