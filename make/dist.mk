# What users install. zig compiles for an older glibc and for other platforms, so no container is needed.
DIST_TOOLS := $(abspath build/dist-tools)
DIST_WORK := $(abspath build/dist)
ZIG_CC := $(abspath packaging/zig-cc)
MACHINE := $(shell uname -m)
export ZIG_PYTHON := $(DIST_TOOLS)/bin/python

$(DIST_TOOLS)/.installed: packaging/tools.txt
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet --requirement $<
	touch $@

.PHONY: dist test-dist cross-compile
# The wheel is built from the sdist, which shows that the sdist is whole.
dist: export ZIG_TARGET := $(MACHINE)-linux-gnu.2.28
dist: $(DIST_TOOLS)/.installed node_modules/.installed
	rm -rf dist $(DIST_WORK)
	CC=$(ZIG_CC) $(ZIG_PYTHON) -m build --quiet --outdir $(DIST_WORK) .
	PATH=$(DIST_TOOLS)/bin:$$PATH auditwheel repair --plat manylinux_2_28_$(MACHINE) --wheel-dir dist $(DIST_WORK)/*.whl
	$(ZIG_PYTHON) -m build --quiet --wheel --outdir dist packaging/alias
	cp $(DIST_WORK)/*.tar.gz dist
	git ls-files -z | xargs -0 cp --parents --target-directory $(DIST_WORK)
	ln -s $(CURDIR)/node_modules $(DIST_WORK)
	cd $(DIST_WORK) && CC=$(ZIG_CC) LDFLAGS=-s npm run --silent build && npm pack --silent --pack-destination $(CURDIR)/dist

# Also has cibuildwheel read its configuration, which is as far as that goes without a container engine.
test-dist: dist
	packaging/test-install $(PYTHON)
	node --test tests/node/install.mjs
	$(DIST_TOOLS)/bin/cibuildwheel --print-build-identifiers --platform linux | grep cp310-manylinux_x86_64
	$(DIST_TOOLS)/bin/cibuildwheel --print-build-identifiers --platform macos | grep cp310-macosx_arm64

CROSS_TARGETS := aarch64-macos x86_64-linux-musl
CROSS_FLAGS := -std=c11 -Wall -Wextra -Werror -Wno-unused-parameter -Iinclude -Isrc -Icli -Inode/addon \
	-isystem node_modules/node-api-headers/include -D_GNU_SOURCE -D_DARWIN_C_SOURCE -DHAS_PARQUET=1 -DPARQUET_LIBRARY='""'

# The core, the command and the addon, for platforms that CI cannot run.
cross-compile: $(DIST_TOOLS)/.installed node_modules/.installed
	mkdir -p build/cross
	set -e; for target in $(CROSS_TARGETS); do \
		git ls-files 'src/*.c' 'cli/*.c' 'node/addon/*.c' | ZIG_TARGET=$$target \
			xargs -P $(JOBS) -I {} $(ZIG_CC) $(CROSS_FLAGS) -c {} -o build/cross/$$target.o; \
	done
