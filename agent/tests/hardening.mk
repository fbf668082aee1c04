# The C tests that need a build of their own: races, injected faults and fuzzing. Also the checks of the library.

FUZZ_CC ?= clang
FUZZ_SECONDS ?= 60
# GCC warns that TSan ignores fences. None here guards plain data.
TSAN := -O1 -g -fsanitize=thread -Wno-unknown-warning-option -Wno-tsan
WRAPPED := malloc calloc realloc strndup open write close rename

RACE_TEST := $(BUILD)/races/test_races
RACE_OBJECTS := $(patsubst agent/%.c,$(BUILD)/tsan/%.o,$(filter-out agent/report/% agent/jvm/%,$(CORE_SOURCES)) \
    agent/tests/fixture.c agent/tests/invariants.c agent/tests/support.c $(wildcard agent/tests/races/*.c))

# The whole agent in a fake JVM, with a simulated clock and counted allocations.
LIFECYCLE_TEST := $(BUILD)/races/test_lifecycle
LIFECYCLE_OBJECTS := $(patsubst agent/%.c,$(BUILD)/tsan/%.o,$(CORE_SOURCES) $(JVM_SOURCES) agent/tests/support.c \
    $(wildcard agent/tests/jvm/*.c))
LIFECYCLE_WRAPPED := clock_gettime nanosleep malloc calloc realloc strndup free

FAULT_TESTS := $(patsubst agent/tests/%.c,$(BUILD)/%,$(wildcard agent/tests/faults/test_*.c))

FUZZERS := $(patsubst agent/tests/%.c,$(BUILD)/%,$(wildcard agent/tests/fuzz/fuzz_*.c))
FUZZ_OBJECTS := $(patsubst agent/%.c,$(BUILD)/libfuzzer/%.o,$(CORE_SOURCES) $(wildcard agent/cli/load*.c) \
    agent/cli/attach_reply.c agent/tests/fuzz/properties.c)

# A suite whose runtime is not installed is given no programs, and says that it was skipped. Asking takes a link each,
# so only the goals that need the answer ask.
links = $(shell echo 'int $(2)(void) { return 0; }' | $(1) -x c -o /dev/null - 2>/dev/null && echo yes)
ifneq ($(if $(ONLY),,$(filter run-tests run-test-hardening run-fuzz,$(MAKECMDGOALS))),)
USABLE_RACE_TESTS := $(if $(call links,$(CC) $(TSAN),main),$(RACE_TEST) $(LIFECYCLE_TEST))
USABLE_FUZZERS := $(if $(call links,$(FUZZ_CC) $(SANITIZE) -fsanitize=fuzzer,LLVMFuzzerTestOneInput),$(FUZZERS))
endif

HARDENING_PROGRAMS := $(FAULT_TESTS) $(USABLE_RACE_TESTS) $(USABLE_FUZZERS)
HARDENING_SUITES := $(addprefix -c ,$(FAULT_TESTS)) -c "scripts/races.sh $(USABLE_RACE_TESTS)" \
    -c "scripts/fuzz.sh 3 1 $(USABLE_FUZZERS)" -c "scripts/test-checks.sh"

.PHONY: fuzz run-fuzz test-hardening run-test-hardening lint-layers lint-library

test-hardening: ## Run only the tests of races and injected faults, and a short fuzz
	@scripts/install-packages.sh agent demo test
	@$(MAKE) $(SUBMAKE_FLAGS) run-test-hardening

fuzz: ## Fuzz each parser for FUZZ_SECONDS=60, going on from the inputs of earlier runs
	@scripts/install-packages.sh agent demo test
	@$(MAKE) $(SUBMAKE_FLAGS) run-fuzz

run-test-hardening: $(HARDENING_PROGRAMS)
	scripts/run-tests.sh $(BUILD)/results/test-hardening $(HARDENING_SUITES)

run-fuzz: $(USABLE_FUZZERS)
	scripts/fuzz.sh $(FUZZ_SECONDS) 0 $(USABLE_FUZZERS)

lint-layers:
	scripts/check-layers.sh .

lint-library: lint-warnings
	scripts/check-library.sh $(BUILD)/lint/$(notdir $(LIBRARY))

$(RACE_TEST): $(RACE_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(TSAN) -o $@ $^ -lcmocka -pthread

$(LIFECYCLE_TEST): $(LIFECYCLE_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(TSAN) $(LIFECYCLE_WRAPPED:%=-Wl,--wrap=%) -o $@ $^ -lcmocka -ljansson -pthread

$(BUILD)/tsan/jvm/%.o $(BUILD)/tsan/tests/jvm/%.o: PROJECT_CFLAGS += $(JDK_CFLAGS)
$(BUILD)/tsan/%.o: agent/%.c
	@mkdir -p $(@D)
	$(CC) $(PROJECT_CFLAGS) $(CPPFLAGS) $(TSAN) -MMD -MP -c -o $@ $<

$(FAULT_TESTS): $(BUILD)/%: $(BUILD)/asan/tests/%.o $(BUILD)/asan/tests/faults/faults.o $(C_TEST_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(SANITIZE) $(WRAPPED:%=-Wl,--wrap=%) -o $@ $^ -lcmocka -ljansson -pthread

$(FUZZERS): $(BUILD)/%: $(BUILD)/libfuzzer/tests/%.o $(FUZZ_OBJECTS)
	@mkdir -p $(@D)
	$(FUZZ_CC) $(SANITIZE) -fsanitize=fuzzer -o $@ $^ -ljansson

$(BUILD)/libfuzzer/%.o: agent/%.c
	@mkdir -p $(@D)
	$(FUZZ_CC) $(PROJECT_CFLAGS) $(CPPFLAGS) $(SANITIZE) -fsanitize=fuzzer-no-link -MMD -MP -c -o $@ $<

-include $(wildcard $(foreach kind,tsan libfuzzer,$(BUILD)/$(kind)/*/*.d) $(BUILD)/*/tests/*/*.d)
