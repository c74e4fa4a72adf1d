PREFIX ?= /usr/local
SCRATCH := $(abspath build/installed)

.PHONY: native install test-install

# The library, the native command and, where libparquet or pyarrow is found, the Parquet port.
native:
	cmake -S . -B build/native
	cmake --build build/native --parallel $(JOBS)

install: native
	cmake --install build/native --prefix $(PREFIX)

# Installs to a scratch prefix, builds the example against that as a user would, and tests it and the native command.
test: test-install
test-install: $(VENV)/.installed $(VENV)/.extra-test
	@command -v pkg-config >/dev/null || tools/install-packages pkg-config
	@command -v $(CXX) >/dev/null || tools/install-packages g++
	rm -rf $(SCRATCH)
	cmake -S . -B build/install -DGLUESTICK_WERROR=ON -DGLUESTICK_PARQUET=ON -DPython_EXECUTABLE=$(BIN)/python \
		-DCMAKE_INSTALL_LIBDIR=lib
	cmake --build build/install --parallel $(JOBS)
	cmake --install build/install --prefix $(SCRATCH)
	GLUESTICK_PREFIX=$(SCRATCH) $(PYTEST) tests/cli
