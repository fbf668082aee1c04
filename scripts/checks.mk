# Tests, lint and formatting. Each public target installs what it lacks and then starts make again, because
# JAVA_HOME is worked out when the Makefile is read, perhaps before there was a JDK.

JDKS ?= 8 11 17 21 25
SUBMAKE_FLAGS = --no-print-directory -s $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell getconf _NPROCESSORS_ONLN))

include agent/tests/hardening.mk

C_FILES := $(wildcard agent/*/*.c agent/tests/*/*.c java-tests/bench/native/*.c java-tests/faults/*.c)
FORMATTED_FILES := $(C_FILES) $(wildcard agent/*/*.h agent/tests/*/*.h) \
    $(shell find java-tests -name node_modules -prune -o -name '*.java' -print)
TIDY_TARGETS := $(addprefix tidy/,$(C_FILES))
LINT_TARGETS := lint-format lint-warnings lint-java lint-shell lint-page lint-layers lint-library $(TIDY_TARGETS)

.PHONY: test test-page test-jdks test-targets lint format run-tests run-test-page run-test-jdks $(LINT_TARGETS)

test: ## Run the C, page and JVM tests (ONLY=Class,Class runs just those JUnit classes)
	@scripts/install-packages.sh agent demo test
	@$(MAKE) $(SUBMAKE_FLAGS) run-tests

test-page: ## Run only the page's tests, in Chromium (CHROMIUM=PATH names another one)
	@scripts/install-packages.sh agent demo test
	@$(MAKE) $(SUBMAKE_FLAGS) run-test-page

test-jdks: ## Run the JVM tests on each of JDKS="8 11 17 21 25", fetched with micromamba
	@scripts/install-packages.sh agent demo test
	@$(MAKE) $(SUBMAKE_FLAGS) run-test-jdks

test-targets: ## Test the builds for ARM (emulated) and musl, and link those for macOS
	@scripts/install-packages.sh agent targets
	@MAKE="$(MAKE) $(SUBMAKE_FLAGS)" scripts/test-targets.sh $(BUILD)

lint: ## Check formatting, compiler warnings, clang-tidy, shellcheck, ESLint, types, layers and the library's symbols
	@scripts/install-packages.sh agent demo test format lint mingw
	@$(MAKE) $(SUBMAKE_FLAGS) -k -Otarget $(LINT_TARGETS)
	@echo "Lint is clean."

format: ## Reformat the C and Java sources
	@scripts/install-packages.sh format
	@clang-format -i $(FORMATTED_FILES)

run-tests run-test-page: export JAVA_HOME := $(JAVA_HOME)

run-tests: $(LIBRARY) $(COMMAND) java-classes $(if $(ONLY),,c-tests $(HARDENING_PROGRAMS))
	scripts/run-tests.sh $(BUILD)/results/test $(if $(ONLY),,$(addprefix -c ,$(C_TESTS)) $(HARDENING_SUITES) -p $(BUILD)) \
	    -j "$(JAVA_HOME)" -- $(JUNIT_RUNNER)

run-test-page: $(LIBRARY) $(COMMAND) $(JAVA_BUILD)/workloads.stamp
	scripts/run-tests.sh $(BUILD)/results/test-page -p $(BUILD)

run-test-jdks: $(LIBRARY) $(COMMAND) java-classes
	scripts/run-tests.sh $(BUILD)/results/test-jdks $(addprefix -v ,$(filter-out $(EXCEPT_JDK),$(JDKS))) \
	    -- $(JUNIT_RUNNER)

lint-format:
	clang-format --dry-run -Werror $(FORMATTED_FILES)

# The agent runs on the application's threads, whose stacks may be small. One path fits in a frame, with room to spare.
FRAME_BYTES := 8192

# A full build, because the warnings that come from the optimiser are missed by -fsyntax-only.
lint-warnings:
	$(MAKE) BUILD=$(BUILD)/lint CFLAGS="$(CFLAGS) -Werror" LIBRARY_WARNINGS=-Wframe-larger-than=$(FRAME_BYTES) \
	    all $(addprefix $(BUILD)/lint/bench/,libstopwatch.so report_time)

# After lint-warnings, whose objects it links to: two makes must not write them at once.
lint-java: lint-warnings
	$(MAKE) BUILD=$(BUILD)/lint JAVAC_FLAGS="-Xlint:all -Werror" java-classes $(BUILD)/lint/bench/classes.stamp

lint-shell:
	shellcheck .ci/run scripts/*.sh java-tests/workloads/*.sh agent/report/page/*.sh java-tests/page/*.sh

lint-page:
	java-tests/page/prepare.sh
	java-tests/page/node_modules/.bin/eslint --config java-tests/page/eslint.config.js agent/report/page java-tests/page
	java-tests/page/node_modules/.bin/tsc --project java-tests/page

$(TIDY_TARGETS): tidy/%:
	out=$$(clang-tidy --quiet $* -- $(PROJECT_CFLAGS) $(JDK_CFLAGS) $(CPPFLAGS) 2>&1) || { echo "$$out"; exit 1; }
