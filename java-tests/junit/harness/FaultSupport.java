package junit.harness;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** What the tests of hostile surroundings share. */
public abstract class FaultSupport extends CommandSupport {
    /** Built by java.mk. */
    protected static final Path LIBRARIES = Setup.WORKLOADS.resolveSibling("faults");

    protected static final boolean FULL = "1".equals(System.getenv("FULL"));
    /** Whether to run the counts that would take too long on every JDK. */
    protected static final boolean THOROUGH = FULL || !Boolean.getBoolean("jlockprof.otherJdks");

    /** Starts a profiled JVM by a shell script, which is to end by running "$@". */
    protected final Child jvmThrough(List<String> wrapper, String script, Class<?> workload, String options) {
        return launch(wrapper, "env", "-u", "JAVA_TOOL_OPTIONS", "TMPDIR=" + dir, "sh", "-c", script, "sh",
                      Setup.tool("java"), "-Xcheck:jni", "-Xmx256m", "-agentpath:" + Setup.LIBRARY + "=" + options,
                      "-cp", Setup.WORKLOADS, workload.getName());
    }

    protected final Path folder(String name) throws IOException {
        return Files.createDirectory(dir.resolve(name));
    }

    protected static List<String> names(Path folder) {
        return list(folder).stream().map(file -> file.getFileName().toString()).sorted().toList();
    }

    /** Waits for a report with at least this many waits on the workload's lock. */
    protected static Profile awaitWaits(Child jvm, Path report, long least) {
        jvm.await(least + " waits in " + report, () -> Files.exists(report) && waits(Profile.read(report)) >= least);
        return Profile.read(report);
    }

    /** Waits until the reporter has been round a few times, by a report that it can write. */
    protected final void awaitPeriods(Child jvm) {
        for (int i = 0; i < 3; i++) {
            long beforeNs = jvm.awaitProfile(profile -> true).recording().number("duration_ns");
            jvm.awaitProfile(profile -> profile.recording().number("duration_ns") > beforeNs);
        }
    }

    /** The number of lines on a workload's lock. */
    protected static long logged(Path log) {
        return Child.read(log).lines().filter(line -> line.contains("$Lock\t")).count();
    }

    protected static void assertWholeLines(String log) {
        assertTrue(log.isEmpty() || log.endsWith("\n"), "the log ends in mid-line");
        log.lines().filter(line -> !line.startsWith("#")).forEach(line -> {
            assertTrue(line.matches("\\d{4}-\\d\\d-\\d\\dT[\\d:.]{12}Z\t\\d+\\.\\d{3} ms(\t[^\t]+){6}"), line);
        });
    }

    protected static long warnings(Child jvm, String file) {
        return jvm.notices().stream().filter(line -> line.contains("cannot write") && line.contains(file)).count();
    }

    protected static void assertWarnedOnce(Child jvm, String file) {
        assertEquals(1, warnings(jvm, file), jvm::stderr);
    }
}
