# Native libraries with which the JUnit tests make allocations fail and the wall clock step.

FAULTS_BUILD := $(JAVA_BUILD)/faults

java-classes: $(FAULTS_BUILD)/libstarved.so $(FAULTS_BUILD)/libclock.so

# The agent's own objects, so that only its allocations fail and never the JVM's.
$(FAULTS_BUILD)/libstarved.so: java-tests/faults/starved.c $(LIBRARY_OBJECTS)
	@mkdir -p $(@D)
	@$(CC) $(PROJECT_CFLAGS) $(JDK_CFLAGS) $(CFLAGS) $(LDFLAGS) -fPIC -fno-lto -c -o $(@:.so=.o) $<
	@$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-z,nodelete,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free \
	    -o $@ $(@:.so=.o) $(LIBRARY_OBJECTS)

$(FAULTS_BUILD)/libclock.so: java-tests/faults/clock.c
	@mkdir -p $(@D)
	@$(CC) $(PROJECT_CFLAGS) $(CFLAGS) $(LDFLAGS) -fPIC -shared -o $@ $<
