# The agent and its C tests. Java tests, the demo and the lint are in the files included at the end.

VERSION := 0.1.0

include scripts/targets.mk

# Link-time optimisation makes the Entered callback one function, and a fifth faster.
ifeq ($(origin CFLAGS),undefined)
CFLAGS := -O2 -g $(shell echo 'int x;' | $(CC) -flto=auto -shared -x c -o /dev/null - 2>/dev/null && echo -flto=auto)
endif

ifeq ($(JAVA_HOME),)
JAVA_HOME := $(patsubst %/bin/javac,%,$(realpath $(shell command -v javac)))
endif

HASH := \#
WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wvla
PROJECT_CFLAGS := -std=c11 -Iagent -DJLOCKPROF_VERSION='"$(VERSION)"' $(WARNINGS) $(SYSTEM_CFLAGS)
JDK_INCLUDE = $(or $(TARGET_JAVA_HOME),$(JAVA_HOME))/include
JDK_CFLAGS = -isystem "$(JDK_INCLUDE)" $(foreach system,linux darwin win32,-isystem "$(JDK_INCLUDE)/$(system)")
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

# The core needs no JDK headers, and is what the C tests link to.
sources = $(filter-out $(FOREIGN_SOURCES),$(wildcard $(patsubst %,agent/%/*.c,$1)))
CORE_SOURCES := $(call sources,base profile options report record)
CORE_SOURCES += agent/jvm/bytecode.c agent/jvm/class_name.c agent/jvm/constant_pool.c agent/jvm/park_site.c
JVM_SOURCES := $(filter-out $(CORE_SOURCES),$(call sources,jvm))
LIBRARY := $(BUILD)/$(LIBRARY_NAME)
LIBRARY_OBJECTS := $(patsubst agent/%.c,$(BUILD)/obj/%.o,$(CORE_SOURCES) $(JVM_SOURCES))

COMMAND := $(BUILD)/jlockprof$(EXE)
CLI_SOURCES := $(call sources,cli)
COMMAND_OBJECTS := $(patsubst agent/%.c,$(BUILD)/obj/%.o,$(CORE_SOURCES) $(CLI_SOURCES))
HAVE_JANSSON := $(shell echo '$(HASH)include <jansson.h>' | $(CC) $(CPPFLAGS) $(CFLAGS) -E - >/dev/null 2>&1 && echo yes)

C_TESTS := $(patsubst agent/tests/%.c,$(BUILD)/tests/%,$(wildcard agent/tests/test_*.c))
C_TEST_SUPPORT := $(filter-out agent/tests/test_%,$(wildcard agent/tests/*.c))
C_TEST_OBJECTS := $(patsubst agent/%.c,$(BUILD)/asan/%.o,$(CORE_SOURCES) $(C_TEST_SUPPORT) \
    $(filter-out agent/cli/main.c,$(CLI_SOURCES)))

.PHONY: all c-tests clean help prerequisites
.SECONDARY:
.DELETE_ON_ERROR:

all: $(LIBRARY) $(if $(HAVE_JANSSON),$(COMMAND)) ## Build the agent and, if Jansson is installed, the command (TARGET=NAME for another platform)
	@$(if $(HAVE_JANSSON),true,echo "Built the agent alone: the jlockprof command needs Jansson (Debian: libjansson-dev).")

$(BUILD)/include/uthash.h:
	@mkdir -p $(@D)
	@cp $(UTHASH) $@ || { echo "Install uthash (Debian: uthash-dev), or set UTHASH to its uthash.h." >&2; exit 1; }

prerequisites: $(TARGET_HEADERS)
	@test -f "$(JDK_INCLUDE)/jvmti.h" || \
	    { echo "No JDK headers found: install a JDK (Debian: default-jdk-headless) or set JAVA_HOME." >&2; exit 1; }
	@echo '#include <uthash.h>' | $(CC) $(CPPFLAGS) $(CFLAGS) -E - >/dev/null 2>&1 || \
	    { echo "$(CC) or uthash.h is missing: install them (Debian: gcc, uthash-dev)." >&2; exit 1; }

$(LIBRARY): $(LIBRARY_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) $(LIBRARY_LDFLAGS) -o $@ $^

$(COMMAND): $(COMMAND_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -ljansson

$(BUILD)/obj/jvm/%.o: PROJECT_CFLAGS += $(JDK_CFLAGS)
$(BUILD)/obj/%.o: agent/%.c | prerequisites
	@mkdir -p $(@D)
	$(CC) $(PROJECT_CFLAGS) $(CPPFLAGS) $(CFLAGS) -fPIC -fvisibility=hidden -MMD -MP -c -o $@ $<

c-tests: $(C_TESTS)

$(BUILD)/tests/%: $(BUILD)/asan/tests/%.o $(C_TEST_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(SANITIZE) -o $@ $^ -lcmocka -ljansson -pthread

$(BUILD)/asan/%.o: agent/%.c
	@mkdir -p $(@D)
	$(CC) $(PROJECT_CFLAGS) $(CPPFLAGS) $(SANITIZE) -MMD -MP -c -o $@ $<

clean: ## Remove everything that was built
	rm -rf $(BUILD)

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## \(.*\)/\1|\2/p' $(MAKEFILE_LIST) | awk -F'|' '{ printf "  %-12s %s\n", $$1, $$2 }'

-include $(wildcard $(BUILD)/obj/*/*.d $(BUILD)/asan/*/*.d)
include java-tests/java.mk java-tests/faults.mk java-tests/bench.mk scripts/checks.mk
-include agent/report/page.mk scripts/package.mk
