# Compiles the workloads, the demo and the JUnit tests, and runs the demo.

JAR_DIR ?= /usr/share/java
JAVA_BUILD := $(BUILD)/java
# Some workloads have class names, and some tests paths, that only a UTF-8 locale can put on disk.
JAVA = LC_ALL=C.UTF-8 "$(JAVA_HOME)/bin/java"
JAVAC = LC_ALL=C.UTF-8 "$(JAVA_HOME)/bin/javac" -J-XX:TieredStopAtLevel=1 -encoding UTF-8 -proc:none $(JAVAC_FLAGS)

empty :=
class_path = $(subst $(empty) $(empty),:,$(strip $1))
jars = $(patsubst %,$(JAR_DIR)/%.jar,$1)

WORKLOAD_SOURCES := $(wildcard java-tests/workloads/*.java)
DEMO_SOURCES := $(wildcard java-tests/demo/com/acme/shop/*.java)
TOMCAT_SOURCES := $(wildcard java-tests/tomcat/*/*.java)
JUNIT_SOURCES := $(wildcard java-tests/junit/*/*.java)

LOGBACK_CLASS_PATH := $(call class_path,$(call jars,logback-classic logback-core slf4j-api))
DEMO_CLASS_PATH := $(call class_path,$(abspath $(JAVA_BUILD)/demo) $(call jars,tomcat10-embed-core log4j-1.2))
REDEPLOYER_CLASS_PATH := $(call class_path,$(abspath $(JAVA_BUILD)/tomcat/server) $(call jars,tomcat10-embed-core))
JUNIT_CLASS_PATH := $(call class_path,$(JAVA_BUILD)/junit $(JAVA_BUILD)/workloads $(call jars, \
    junit-jupiter-api junit-jupiter-engine junit-jupiter-params junit-platform-commons junit-platform-engine \
    junit-platform-launcher opentest4j apiguardian-api jackson-annotations jackson-core jackson-databind))

# Completed by the arguments that Runner.java describes.
JUNIT_RUNNER = env $(JAVA) -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -cp $(JUNIT_CLASS_PATH) \
    -Djlockprof.library=$(abspath $(LIBRARY)) -Djlockprof.classes=$(abspath $(JAVA_BUILD)) \
    -Djlockprof.sources=$(abspath java-tests) -Djlockprof.demoClassPath=$(DEMO_CLASS_PATH) \
    -Djlockprof.command=$(abspath $(COMMAND)) -Djlockprof.otherJdks=$(OTHER_JDKS) \
    -Djlockprof.redeployerClassPath=$(REDEPLOYER_CLASS_PATH) -Djlockprof.full=$(FULL) $(RUNNER_FLAGS) \
    -Djlockprof.logbackClassPath=$(LOGBACK_CLASS_PATH) -Djlockprof.only=$(ONLY) junit.harness.Runner

# Leaves out the tests marked @DefaultJdkOnly.
run-tests: OTHER_JDKS := false
run-test-jdks: OTHER_JDKS := true

DEMO_SECONDS ?= 5
DEMO_REPORT := $(BUILD)/demo/locks

SOAK_MINUTES ?= 20

.PHONY: demo java-classes run-demo soak run-soak

soak: ## Run Tomcat under load and redeployments for SOAK_MINUTES=20, and check that nothing grows
	@scripts/install-packages.sh agent demo test
	@$(MAKE) $(SUBMAKE_FLAGS) run-soak ONLY=SoakTest

run-soak: RUNNER_FLAGS = -Djlockprof.soakMinutes=$(SOAK_MINUTES)
run-soak: $(LIBRARY) java-classes
	@test "$(SOAK_MINUTES)" -gt 0 2>/dev/null || { echo "SOAK_MINUTES must be a whole number above 0." >&2; exit 1; }
	scripts/run-tests.sh $(BUILD)/results/soak -j "$(JAVA_HOME)" -- $(JUNIT_RUNNER)

demo: ## Profile a small shop on Tomcat and print the report (DEMO_FLAGS=-Dshop.asyncAudit=true fixes it)
	@scripts/install-packages.sh agent demo
	@$(MAKE) --no-print-directory -s run-demo

run-demo: $(LIBRARY) $(JAVA_BUILD)/demo.stamp
	@rm -f $(DEMO_REPORT).*
	@mkdir -p $(BUILD)/demo
	$(JAVA) -agentpath:$(abspath $(LIBRARY))=file=$(DEMO_REPORT).txt,file=$(DEMO_REPORT).json,file=$(DEMO_REPORT).html \
	    -Dshop.home=$(BUILD)/demo $(DEMO_FLAGS) -cp $(DEMO_CLASS_PATH) com.acme.shop.Shop drive $(DEMO_SECONDS)
	@echo
	@cat $(DEMO_REPORT).txt
	@echo
	@echo "For timelines and flame graphs, open $(abspath $(DEMO_REPORT)).html"

java-classes: $(patsubst %,$(JAVA_BUILD)/%.stamp,workloads demo tomcat redefined junit) $(JAVA_BUILD)/embedder \
    $(patsubst %,$(JAVA_BUILD)/lib%.so,abandoned gauge initialised paused rival unnamed)

$(JAVA_BUILD)/embedder: java-tests/workloads/embedder.c
	@mkdir -p $(@D)
	@$(CC) $(WARNINGS) $(JDK_CFLAGS) -o $@ $< -ldl

$(JAVA_BUILD)/lib%.so: java-tests/workloads/%.c
	@mkdir -p $(@D)
	@$(CC) $(WARNINGS) $(JDK_CFLAGS) -fPIC -shared -o $@ $<

# The folders are prerequisites so that the classes of a deleted source go too.
$(JAVA_BUILD)/workloads.stamp: $(WORKLOAD_SOURCES) java-tests/workloads
	@rm -rf $(basename $@) && mkdir -p $(basename $@)
	@$(JAVAC) --release 8 -Xlint:-options,-path -g -cp $(LOGBACK_CLASS_PATH) -d $(basename $@) $(WORKLOAD_SOURCES)
	@$(JAVAC) --release 8 -Xlint:-options -g:none -cp $(basename $@) -d $(basename $@) \
	    java-tests/workloads/NoDebugInfo.java
	@touch $@

# Debian's jars name optional jars in their manifests, and Tomcat's classes carry annotations it does not ship.
$(JAVA_BUILD)/demo.stamp: $(DEMO_SOURCES) java-tests/demo/com/acme/shop
	@rm -rf $(basename $@) && mkdir -p $(basename $@)
	@$(JAVAC) --release 11 -Xlint:-path,-classfile -g -cp $(DEMO_CLASS_PATH) -d $(basename $@) $(DEMO_SOURCES)
	@touch $@

# The versions that Redefined.java describes, each in a folder of its own.
$(JAVA_BUILD)/redefined.stamp: java-tests/workloads/Redefined.java
	@rm -rf $(basename $@) && mkdir -p $(addprefix $(basename $@)/,original moved rewritten)
	@cp $< $(basename $@)/original
	@{ yes '' | head -n 100; cat $<; } >$(basename $@)/moved/$(<F)
	@{ yes '' | head -n 200; sed 's|// @insert|work += 2;|' $<; } >$(basename $@)/rewritten/$(<F)
	@for version in $(basename $@)/*; do $(JAVAC) --release 8 -Xlint:-options -g -d $$version $$version/$(<F) || exit; done
	@touch $@

# The application's classes go where only Tomcat's loader for it finds them.
$(JAVA_BUILD)/tomcat.stamp: $(TOMCAT_SOURCES)
	@rm -rf $(basename $@) && mkdir -p $(basename $@)/server $(basename $@)/application/WEB-INF/classes
	@$(JAVAC) --release 11 -Xlint:-path,-classfile -g -cp $(REDEPLOYER_CLASS_PATH) -d $(basename $@)/server $^
	@mv $(basename $@)/server/webapp $(basename $@)/application/WEB-INF/classes
	@touch $@

$(JAVA_BUILD)/junit.stamp: $(JUNIT_SOURCES) $(sort $(dir $(JUNIT_SOURCES))) $(JAVA_BUILD)/workloads.stamp
	@rm -rf $(basename $@) && mkdir -p $(basename $@)
	@$(JAVAC) --release 17 -g -cp $(JUNIT_CLASS_PATH) -d $(basename $@) $(JUNIT_SOURCES)
	@touch $@
