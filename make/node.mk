NODE_FILES := package.json node/build-addon.mjs node/tsconfig.json $(shell find include src node/addon node/src -type f)

# The scripts are left to the rule below, which also runs when only a source has changed.
node_modules/.installed: package.json package-lock.json
	npm ci --ignore-scripts --no-audit --no-fund
	touch $@

build/node/.built: node_modules/.installed $(NODE_FILES)
	CFLAGS="$(CFLAGS) -Werror" npm run build
	touch $@

.PHONY: test-node shared-node lint-node format-node
test: test-node
test-node: build/node/.built $(VENV)/.installed $(VENV)/.extra-test
	GLUESTICK_PYTHON=$(BIN)/python npm test

# Node finds the package by its own name for any file under the checkout.
shared-node: build/node/.built
	rm -rf build/shared-node
	cp -RL ../shared/acceptance-node build/shared-node
	cp ../shared/field-node/* build/shared-node
	cd build/shared-node && node --test

lint: lint-node
lint-node: node_modules/.installed
	npm run lint

format: format-node
format-node: node_modules/.installed
	npm run format
