# Real Singer programs at both ends of a job. Their requirements conflict, so each has an environment of its own.
PEERS := meltanolabs-tap-postgres meltanolabs-target-csv meltanolabs-target-postgres target-jsonl singer-sdk gluestick

build/peers/%/.installed: tests/peers/versions.txt
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet $$(grep '^$*=' $<)
	touch $@

.PHONY: test-peers
test-peers: $(VENV)/.extra-test $(PEERS:%=build/peers/%/.installed)
	@ls /usr/lib/postgresql/*/bin/initdb >/dev/null 2>&1 || tools/install-packages postgresql
	$(BIN)/pytest --quiet tests/peers/with_targets.py tests/peers/with_tap.py tests/peers/with_hotglue.py tests/peers/with_postgres.py
