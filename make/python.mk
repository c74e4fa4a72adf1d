PACKAGE_FILES := pyproject.toml CMakeLists.txt $(shell find cmake include src python cli -type f -not -name '*.pyc' -not -name '*.so')

$(VENV)/.installed: $(PACKAGE_FILES) | $(BIN)/python
	$(BIN)/pip install --quiet --config-settings build-dir=$(VENV)/build .
	touch $@

example: $(VENV)/.installed
	rm -rf build/example
	mkdir -p build
	cp -R examples/job build/example
	ROOT_DIR=build/example $(BIN)/python examples/etl.py
	cat build/example/etl-output/data.singer

.PHONY: test-python lint-python format-python
test: test-python
test-python: $(VENV)/.installed $(VENV)/.extra-test
	$(PYTEST)

lint: lint-python
lint-python: $(VENV)/.extra-test $(VENV)/.extra-lint $(VENV)/.extra-bench
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

format: format-python
format-python: $(VENV)/.extra-lint
	$(BIN)/ruff check --fix
	$(BIN)/ruff format
