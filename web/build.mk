# Bundles the dashboard and puts it in the program.
WEB_SOURCES := $(sort $(shell find web -name '*.ts' -o -name '*.tsx' -o -name '*.css'))
NPM_INSTALL := npm ci --ignore-scripts --no-audit --no-fund --no-update-notifier --loglevel=error
LIBRARY_OBJECTS += $(BUILD)/obj/web/embed.o

assets: $(ASSETS)/web/app.js

node_modules/.installed: package.json package-lock.json
	$(NPM_INSTALL)
	@touch $@

$(ASSETS)/web/app.js $(ASSETS)/web/app.css &: $(WEB_SOURCES) web/tsconfig.json node_modules/.installed
	node_modules/.bin/esbuild web/app.tsx web/app.css --bundle --minify --target=es2022 --log-level=warning \
		--outdir=$(ASSETS)/web

$(BUILD)/obj/web/embed.o: web/embed.S web/index.html web/icon.svg $(ASSETS)/web/app.js $(ASSETS)/web/app.css
	@mkdir -p $(@D)
	@$(CC) -Wa,-I$(ASSETS)/web -c $< -o $@

.PHONY: lint-web
lint-web: node_modules/.installed
	node_modules/.bin/prettier --log-level warn --check web tests/e2e
	node_modules/.bin/tsc --project web
	node_modules/.bin/eslint --config web/eslint.config.js --max-warnings 0 web tests/e2e
