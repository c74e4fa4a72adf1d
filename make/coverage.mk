# The core's line coverage by the C and the Python tests, which share one build. The report is build/coverage/report/.
COVERAGE := $(abspath build/coverage)
COVERAGE_OPTIONS := -DSKBUILD=ON -DPython_EXECUTABLE=$(BIN)/python -DCMAKE_BUILD_TYPE=Debug \
	'-DCMAKE_C_FLAGS=-Og --coverage -fprofile-update=atomic'

build/gcovr/.installed:
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet gcovr
	touch $@

# Counting lines is too slow for the caps on CPU time in test_limits.py.
.PHONY: coverage
coverage: $(VENV)/.extra-test c-libraries build/gcovr/.installed
	rm -rf $(COVERAGE)/site $(COVERAGE)/report
	mkdir -p $(COVERAGE)/site $(COVERAGE)/report
	find $(COVERAGE) -name '*.gcda' -delete
	$(call c_tests,coverage,$(COVERAGE_OPTIONS))
	MAKEFLAGS=--no-print-directory cmake --build $(COVERAGE) --target _core --parallel $(JOBS)
	cp -R python/gluestick python/_gluestick_command $(COVERAGE)/site
	cmake --install $(COVERAGE) --prefix $(COVERAGE)/site
	PYTHONPATH=$(COVERAGE)/site $(PYTEST) --ignore tests/python/test_limits.py
	build/gcovr/bin/gcovr -j $(JOBS) --filter src/ --txt --html-details $(COVERAGE)/report/index.html \
		--merge-mode-functions separate --gcov-suspicious-hits-threshold 0 --print-summary --fail-under-line 90 \
		$(COVERAGE)/CMakeFiles/gluestick_core.dir
