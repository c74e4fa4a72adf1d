C_FILES = $(shell git ls-files '*.c' '*.h' '*.cpp')

# $(call c_tests,folder,cmake options) builds and runs the C tests.
define c_tests
	cmake -S . -B build/$(1) -DGLUESTICK_TESTS=ON -DGLUESTICK_WERROR=ON -DCMAKE_BUILD_TYPE=RelWithDebInfo $(2)
	cmake --build build/$(1) --parallel $(JOBS)
	ctest --test-dir build/$(1) --output-on-failure --parallel $(JOBS)
endef

.PHONY: cmocka test-c lint-c format-c
cmocka:
	@echo '#include <cmocka.h>' | $(CC) -E - >/dev/null 2>&1 || tools/install-packages libcmocka-dev

test: test-c
test-c: $(VENV)/.extra-test cmocka
	$(call c_tests,address,'-DGLUESTICK_SANITIZE=address;undefined')

lint: lint-c
lint-c: $(VENV)/.extra-lint cmocka
	$(BIN)/clang-format --dry-run --Werror $(C_FILES)

format: format-c
format-c: $(VENV)/.extra-lint
	$(BIN)/clang-format -i $(C_FILES)
