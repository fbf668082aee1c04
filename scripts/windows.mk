# Tests and lint for the windows-x64 target. The tests run here, and the JVMs and the command under test in Wine.

WINDOWS_BUILD := $(BUILD)/windows-x64
WINDOWS_TIDY := tidy/agent/base/os_windows.c tidy/agent/cli/start.c

.PHONY: test-windows run-test-windows

test-windows: ## Build for windows-x64, check the binaries, and run the JVM tests that apply under Wine
	@scripts/install-packages.sh agent demo test windows
	@$(MAKE) $(SUBMAKE_FLAGS) run-test-windows

run-test-windows: LIBRARY := $(WINDOWS_BUILD)/jlockprof.dll
run-test-windows: COMMAND := $(WINDOWS_BUILD)/jlockprof.exe
run-test-windows: OTHER_JDKS := false
run-test-windows: RUNNER_FLAGS := -Djlockprof.windows=true
run-test-windows: $(JAVA_BUILD)/junit.stamp
	home=$$(scripts/windows-jdk-home.sh) && libraries=$$(scripts/target-libs.sh windows-x64) && \
	$(MAKE) TARGET=windows-x64 BUILD=$(WINDOWS_BUILD) TARGET_JAVA_HOME="$$home" TARGET_PREFIX="$$libraries" \
	    CC=$(TARGET_CC_windows-x64) CPPFLAGS=-Werror $(LIBRARY) $(COMMAND) && \
	scripts/with-wine.sh scripts/run-tests.sh $(BUILD)/results/test-windows \
	    -c "scripts/check-windows-binaries.sh $(LIBRARY) $(COMMAND)" -j "$$home" -- $(JUNIT_RUNNER)

# This machine's headers come last, for uthash alone.
$(WINDOWS_TIDY): PROJECT_CFLAGS += --target=x86_64-w64-mingw32 -D__USE_MINGW_ANSI_STDIO=1 -idirafter /usr/include
