# Tests, lint and formatting. Each public target installs what it lacks and then starts make again, because
# JAVA_HOME is worked out when the Makefile is read, perhaps before there was a JDK.

JDKS ?= 8 11 17 21 25
SUBMAKE_FLAGS = --no-print-directory -s $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

C_FILES := $(wildcard agent/*/*.c java-tests/bench/native/*.c)
FORMATTED_FILES := $(C_FILES) $(wildcard agent/*/*.h) $(shell find java-tests -name '*.java')
TIDY_TARGETS := $(addprefix tidy/,$(C_FILES))

.PHONY: test test-jdks lint format run-tests run-test-jdks lint-format lint-warnings lint-java lint-shell $(TIDY_TARGETS)

test: ## Run the C tests and the JVM tests (ONLY=Class,Class runs just those JUnit classes)
	@scripts/install-packages.sh agent demo test
	@$(MAKE) $(SUBMAKE_FLAGS) run-tests

test-jdks: ## Run the JVM tests on each of JDKS="8 11 17 21 25", fetched with micromamba
	@scripts/install-packages.sh agent demo test
	@$(MAKE) $(SUBMAKE_FLAGS) run-test-jdks

lint: ## Check formatting, compiler warnings, clang-tidy and shellcheck
	@scripts/install-packages.sh agent demo test format lint
	@$(MAKE) $(SUBMAKE_FLAGS) -k -Otarget lint-format lint-warnings lint-java lint-shell $(TIDY_TARGETS)
	@echo "Lint is clean."

format: ## Reformat the C and Java sources
	@scripts/install-packages.sh format
	@clang-format -i $(FORMATTED_FILES)

run-tests: $(LIBRARY) java-classes $(if $(ONLY),,c-tests)
	scripts/run-tests.sh $(BUILD)/results/test $(if $(ONLY),,$(addprefix -c ,$(C_TESTS))) -j "$(JAVA_HOME)" \
	    -- $(JUNIT_RUNNER)

run-test-jdks: $(LIBRARY) java-classes
	scripts/run-tests.sh $(BUILD)/results/test-jdks $(addprefix -v ,$(filter-out $(EXCEPT_JDK),$(JDKS))) \
	    -- $(JUNIT_RUNNER)

lint-format:
	clang-format --dry-run -Werror $(FORMATTED_FILES)

# A full build, because the warnings that come from the optimiser are missed by -fsyntax-only.
lint-warnings:
	$(MAKE) BUILD=$(BUILD)/lint CFLAGS="$(CFLAGS) -Werror" all $(addprefix $(BUILD)/lint/bench/,libstopwatch.so report_time)

lint-java:
	$(MAKE) BUILD=$(BUILD)/lint JAVAC_FLAGS="-Xlint:all -Werror" java-classes $(BUILD)/lint/bench/classes.stamp

lint-shell:
	shellcheck .ci/run scripts/*.sh

$(TIDY_TARGETS): tidy/%:
	out=$$(clang-tidy --quiet $* -- $(PROJECT_CFLAGS) $(JDK_CFLAGS) $(CPPFLAGS) 2>&1) || { echo "$$out"; exit 1; }
