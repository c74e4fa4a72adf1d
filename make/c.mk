C_FILES = $(shell git ls-files '*.c' '*.h' '*.cpp')
TIDY_FILES ?= $(shell git ls-files 'src/*.c' 'cli/*.c' 'python/ext/*.c')
SCRIPTS = $(shell git grep -lE '^.!/.*[/ ](ba)?sh$$')

# The tests of faults sync thousands of small files, which takes minutes on a disk.
IN_MEMORY := $(if $(wildcard /dev/shm/.),TMPDIR=/dev/shm)

# $(call c_tests,folder,cmake options,ctest options) builds and runs the C tests.
define c_tests
	cmake -S . -B build/$(1) -DGLUESTICK_TESTS=ON -DGLUESTICK_WERROR=ON -DGLUESTICK_PARQUET=OFF \
		-DCMAKE_BUILD_TYPE=RelWithDebInfo -DCMAKE_RULE_MESSAGES=OFF $(2)
	MAKEFLAGS=--no-print-directory cmake --build build/$(1) --target c_tests --parallel $(JOBS)
	$(IN_MEMORY) ctest --test-dir build/$(1) --output-on-failure --no-tests=error --parallel $(JOBS) $(3)
endef

.PHONY: c-libraries test-c test-thread test-aarch64 lint-c lint-shell format-c
c-libraries:
	@echo '#include <cmocka.h>' | $(CC) -E - >/dev/null 2>&1 || tools/install-packages libcmocka-dev
	@echo '#include <zlib.h>' | $(CC) -E - >/dev/null 2>&1 || tools/install-packages zlib1g-dev

test: test-c
test-c: $(VENV)/.extra-test c-libraries
	$(call c_tests,address,'-DGLUESTICK_SANITIZE=address;undefined')

# Leaves out the tests that are not about threads.
test-thread: $(VENV)/.extra-test c-libraries clang
	$(call c_tests,thread,-DCMAKE_C_COMPILER=clang -DGLUESTICK_SANITIZE=thread,\
		--exclude-regex 'allocations|datetime|digest|durability|json|number|simd')

AARCH64_ROOT := $(abspath build/aarch64-root)
AARCH64_CMOCKA := $(AARCH64_ROOT)/usr/lib/aarch64-linux-gnu/libcmocka.so
AARCH64_OPTIONS := -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc \
	-DCMAKE_C_FLAGS=-isystem$(AARCH64_ROOT)/usr/include -DCMOCKA=$(AARCH64_CMOCKA) \
	'-DCMAKE_CROSSCOMPILING_EMULATOR=qemu-aarch64;-L;/usr/aarch64-linux-gnu'

$(AARCH64_CMOCKA):
	tools/unpack-packages arm64 $(AARCH64_ROOT) libcmocka0 libcmocka-dev

# Leaves out the tests of faults, which are slow to emulate.
# The last line shows what test_simd has asserted: that the NEON kernels are the ones in use.
test-aarch64: $(VENV)/.extra-test $(AARCH64_CMOCKA)
	tools/install-packages gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
	$(call c_tests,aarch64,$(AARCH64_OPTIONS),--exclude-regex 'allocations|durability')
	grep 'The kernels in use are neon' build/aarch64/Testing/Temporary/LastTest.log

# The build is only configured, to give clang-tidy each file's options.
lint: lint-c lint-shell
lint-c: $(VENV)/.extra-lint $(VENV)/.extra-test
	$(BIN)/python tools/check_includes.py
	$(BIN)/clang-format --dry-run --Werror $(C_FILES)
	cmake -S . -B build/tidy -DSKBUILD=ON -DCMAKE_BUILD_TYPE=Debug -DPython_EXECUTABLE=$(BIN)/python \
		'-DCMAKE_C_FLAGS=-DHAS_PARQUET=1 -DPARQUET_LIBRARY=\"\"'
	@printf '%s\n' $(TIDY_FILES) | xargs -P $(JOBS) -n 4 $(BIN)/clang-tidy --quiet -p build/tidy

lint-shell:
	@command -v shellcheck >/dev/null || tools/install-packages shellcheck
	shellcheck $(SCRIPTS)

format: format-c
format-c: $(VENV)/.extra-lint
	$(BIN)/clang-format -i $(C_FILES)
