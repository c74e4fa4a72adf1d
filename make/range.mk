# Both ends of the supported range, each in an environment of its own under build/.
OLDEST_PYTHON ?= 3.10
NEWEST_PYTHON ?= 3.15
RANGE_TESTS = versions test-python $(if $(wildcard $(SHARED)),shared-python)

.PHONY: test-oldest test-newest versions
test-oldest:
	python=$$(tools/find-python $(OLDEST_PYTHON)) && \
		PIP_CONSTRAINT=$(CURDIR)/tests/oldest.txt $(MAKE) $(RANGE_TESTS) VENV=build/oldest PYTHON="$$python"

# The versions are the newest when the environment is made. Remove build/newest to look again.
test-newest:
	python=$$(tools/find-python $(NEWEST_PYTHON)) && $(MAKE) $(RANGE_TESTS) VENV=build/newest PYTHON="$$python"

versions: $(VENV)/.installed
	@$(BIN)/python --version
	@$(BIN)/pip list --disable-pip-version-check | grep -E '^(dask|numpy|pandas|polars|pyarrow|pydantic) '
