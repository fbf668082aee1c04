# The agent and its C tests. Java tests, the demo and the lint are in the files included at the end.

VERSION := 0.1.0

include scripts/targets.mk

# $(call can_link,LINES,FLAGS) is "yes" if those quoted lines of C compile and link. Files are used because zig can
# neither read a pipe nor write to /dev/null.
can_link = $(shell folder=$$(mktemp -d) && printf '%s\n' $1 >"$$folder/probe.c" && \
    $(CC) -o "$$folder/probe" "$$folder/probe.c" $2 >/dev/null 2>&1 && echo yes; rm -rf "$$folder")

# Link-time optimisation makes the Entered callback one function, and a fifth faster.
ifeq ($(origin CFLAGS),undefined)
CFLAGS := -O2 -g $(if $(call can_link,'int main(void) { return 0; }',-flto=auto),-flto=auto)
endif

ifeq ($(JAVA_HOME),)
# A Mac's /usr/bin/javac is a stub that leads to no JDK. Homebrew's JDKs are on PATH, but unknown to java_home.
JAVA_HOME := $(or $(shell /usr/libexec/java_home 2>/dev/null), \
    $(patsubst %/bin/javac,%,$(realpath $(shell command -v javac 2>/dev/null))))
endif

HASH := \#
WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wvla
PROJECT_CFLAGS := -std=c11 -Iagent -DJLOCKPROF_VERSION='"$(VERSION)"' $(WARNINGS) $(SYSTEM_CFLAGS)
JDK_INCLUDE = $(or $(TARGET_JAVA_HOME),$(JAVA_HOME))/include
JDK_CFLAGS = -isystem "$(JDK_INCLUDE)" $(foreach system,linux darwin win32,-isystem "$(JDK_INCLUDE)/$(system)")
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

# The core needs no JDK headers, and is what the C tests link to.
sources = $(filter-out $(FOREIGN_SOURCES),$(wildcard $(patsubst %,agent/%/*.c,$1)))
SHARED_SOURCES := $(call sources,base profile options report)
CORE_SOURCES := $(SHARED_SOURCES) $(call sources,classfile record)
JVM_SOURCES := $(call sources,jvm)
LIBRARY := $(BUILD)/$(LIBRARY_NAME)
LIBRARY_OBJECTS := $(patsubst agent/%.c,$(BUILD)/obj/%.o,$(CORE_SOURCES) $(JVM_SOURCES))

COMMAND := $(BUILD)/jlockprof$(EXE)
CLI_SOURCES := $(call sources,cli)
COMMAND_OBJECTS := $(patsubst agent/%.c,$(BUILD)/obj/%.o,$(SHARED_SOURCES) $(CLI_SOURCES))
# It must link: Debian's cross compilers find this machine's jansson.h.
JANSSON_PROBE := '$(HASH)include <jansson.h>' 'int main(void) { return !json_object(); }'
HAVE_JANSSON := $(call can_link,$(JANSSON_PROBE),$(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -ljansson)
UTHASH_PROBE := '$(HASH)include <uthash.h>' 'int main(void) { return 0; }'
JANSSON_HINT := $(if $(TARGET),set TARGET_PREFIX to what scripts/target-libs.sh $(TARGET) prints,Debian: libjansson-dev)

# The sanitisers have no runtime for musl and do not run under an emulator, so there the agent's own objects are tested.
TEST_OBJ := $(BUILD)/$(if $(TARGET),obj,asan)
TEST_LDFLAGS := $(if $(TARGET),$(CFLAGS) $(LDFLAGS),$(SANITIZE))
C_TESTS := $(patsubst agent/tests/%.c,$(BUILD)/tests/%,$(wildcard $(patsubst %,agent/tests/%/test_*.c,base classfile cli options profile record report)))
C_TEST_SUPPORT := $(wildcard agent/tests/*.c)
C_TEST_OBJECTS := $(patsubst agent/%.c,$(TEST_OBJ)/%.o,$(CORE_SOURCES) $(C_TEST_SUPPORT) \
    $(filter-out agent/cli/main.c,$(CLI_SOURCES)))

.PHONY: all c-tests clean help prerequisites
.SECONDARY:
.DELETE_ON_ERROR:

all: $(LIBRARY) $(if $(HAVE_JANSSON),$(COMMAND)) ## Build the agent and, if Jansson is installed, the command (TARGET=NAME for another platform)
	@$(if $(HAVE_JANSSON),true,echo "Built the agent alone: the jlockprof command needs Jansson ($(JANSSON_HINT)).")

$(BUILD)/include/uthash.h:
	@mkdir -p $(@D)
	@cp $(UTHASH) $@ || { echo "Install uthash (Debian: uthash-dev), or set UTHASH to its uthash.h." >&2; exit 1; }

prerequisites: $(TARGET_HEADERS)
	@test -f "$(JDK_INCLUDE)/jvmti.h" || \
	    { echo "No JDK headers found: install a JDK (Debian: default-jdk-headless) or set JAVA_HOME." >&2; exit 1; }
	@test -n "$(call can_link,$(UTHASH_PROBE),$(CPPFLAGS) $(CFLAGS) $(LDFLAGS))" || \
	    { echo "$(CC) or uthash.h is missing: install them (Debian: gcc, uthash-dev; Homebrew: uthash)." >&2; exit 1; }

$(LIBRARY): $(LIBRARY_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) $(LIBRARY_LDFLAGS) $(LIBRARY_WARNINGS) -o $@ $^

$(COMMAND): $(COMMAND_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -ljansson $(ICONV_LIBS)

$(LIBRARY_OBJECTS): PROJECT_CFLAGS += $(LIBRARY_WARNINGS)
$(BUILD)/obj/jvm/%.o: PROJECT_CFLAGS += $(JDK_CFLAGS)
$(BUILD)/obj/%.o: agent/%.c | prerequisites
	@mkdir -p $(@D)
	$(CC) $(PROJECT_CFLAGS) $(CPPFLAGS) $(CFLAGS) -fPIC -fvisibility=hidden -MMD -MP -c -o $@ $<

c-tests: $(C_TESTS)

$(BUILD)/tests/%: $(TEST_OBJ)/tests/%.o $(C_TEST_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(TEST_LDFLAGS) -o $@ $^ -lcmocka -ljansson $(ICONV_LIBS) -pthread

$(BUILD)/asan/%.o: agent/%.c
	@mkdir -p $(@D)
	$(CC) $(PROJECT_CFLAGS) $(CPPFLAGS) $(SANITIZE) -MMD -MP -c -o $@ $<

clean: ## Remove everything that was built
	rm -rf $(BUILD)

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## \(.*\)/\1|\2/p' $(MAKEFILE_LIST) | awk -F'|' '{ printf "  %-12s %s\n", $$1, $$2 }'

-include $(wildcard $(BUILD)/obj/*/*.d $(BUILD)/asan/*/*.d)
include java-tests/java.mk java-tests/faults.mk java-tests/bench.mk scripts/checks.mk
-include agent/report/page.mk scripts/package.mk scripts/windows.mk
