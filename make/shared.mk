# The black-box suites, where a copy of them lies beside the checkout. Each has its own fixtures, so its own run.
SHARED ?= ../shared

.PHONY: shared-python
shared-python: $(VENV)/.installed $(VENV)/.extra-test
	@command -v strace >/dev/null || tools/install-packages strace
	set -e; for suite in acceptance public jobs field; do \
		$(BIN)/python -B -m pytest --quiet -p no:cacheprovider --rootdir $(SHARED)/$$suite $(SHARED)/$$suite; \
	done
