# The benchmark. docs/performance.md explains it.

BENCH_BUILD := $(abspath $(BUILD)/bench)
BENCH_ROUNDS ?= 5
BENCH_LOAD := $(wildcard java-tests/bench/load/*.java)
BENCH_DRIVER := $(wildcard java-tests/bench/driver/*.java)
CORE_OBJECTS := $(patsubst agent/%.c,$(BUILD)/obj/%.o,$(CORE_SOURCES))

.PHONY: bench bench-programs run-bench

bench: ## Measure overhead beside JFR and ASYNC_PROFILER=LIB (PARTS="callbacks storm parks tomcat idle scale burst jdks")
	@scripts/install-packages.sh agent demo bench
	@$(MAKE) --no-print-directory -s run-bench

bench-programs: $(BUILD)/bench/libstopwatch.so $(BUILD)/bench/report_time $(BUILD)/bench/classes.stamp

run-bench: $(LIBRARY) $(JAVA_BUILD)/demo.stamp bench-programs
	rm -rf $(BENCH_BUILD)/work && mkdir -p $(BENCH_BUILD)/work
	$(JAVA) -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -cp $(BENCH_BUILD)/driver -Dbench.rounds=$(BENCH_ROUNDS) \
	    -Dbench.library=$(abspath $(LIBRARY)) -Dbench.native=$(BENCH_BUILD) -Dbench.load=$(BENCH_BUILD)/load \
	    -Dbench.demo=$(DEMO_CLASS_PATH) -Dbench.folder=$(BENCH_BUILD)/work \
	    $(if $(filter burst jdks,$(or $(PARTS),jdks)),$(foreach v,8 21 25,-Dbench.jdk$v="$$(scripts/jdk-home.sh $v)")) \
	    bench.driver.Bench $(PARTS)
	rm -rf $(BENCH_BUILD)/work

$(BUILD)/bench/libstopwatch.so: java-tests/bench/native/stopwatch.c $(BUILD)/obj/base/os_posix.o
	@mkdir -p $(@D)
	$(CC) $(PROJECT_CFLAGS) $(JDK_CFLAGS) $(CFLAGS) -fPIC -shared -o $@ $^

$(BUILD)/bench/report_time: java-tests/bench/native/report_time.c $(CORE_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(PROJECT_CFLAGS) $(CFLAGS) -o $@ $^

$(BUILD)/bench/classes.stamp: $(BENCH_LOAD) $(BENCH_DRIVER)
	@rm -rf $(@D)/load $(@D)/driver && mkdir -p $(@D)/load $(@D)/driver
	@$(JAVAC) --release 8 -Xlint:-options -g -d $(@D)/load $(BENCH_LOAD)
	@$(JAVAC) --release 17 -g -d $(@D)/driver $(BENCH_DRIVER)
	@touch $@
