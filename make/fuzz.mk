FUZZ_SECONDS ?= 10
FUZZERS ?= $(patsubst fuzz/fuzz_%.c,%,$(wildcard fuzz/fuzz_*.c))

.PHONY: fuzz clang
clang:
	@echo 'int main(void) {}' | clang -x c -fsanitize=address -o /dev/null - 2>/dev/null || tools/install-packages clang libclang-rt-dev

# What each fuzzer finds is kept in build/fuzz/corpus for its next run.
fuzz: $(VENV)/.extra-test clang
	cmake -S . -B build/fuzz -DCMAKE_C_COMPILER=clang -DCMAKE_BUILD_TYPE=RelWithDebInfo -DGLUESTICK_FUZZERS=ON \
		-DGLUESTICK_WERROR=ON '-DGLUESTICK_SANITIZE=address;undefined'
	cmake --build build/fuzz --target fuzzers --parallel $(JOBS)
	set -e; export TMPDIR=$$(mktemp -d); trap 'rm -rf $$TMPDIR' EXIT; \
	for name in $(FUZZERS); do \
		mkdir -p build/fuzz/corpus/$$name; \
		build/fuzz/fuzz/fuzz_$$name -seed=1 -max_total_time=$(FUZZ_SECONDS) -verbosity=0 -print_final_stats=1 \
			-artifact_prefix=build/fuzz/ build/fuzz/corpus/$$name $$(ls -d fuzz/seeds/$$name 2>/dev/null); \
	done
