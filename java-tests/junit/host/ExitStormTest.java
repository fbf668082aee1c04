package junit.host;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import junit.harness.Child;
import junit.harness.JvmTest;
import junit.harness.Launch;
import junit.harness.Profile;
import junit.harness.Setup;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import workloads.ExitStorm;

/** The JVM ends while callbacks, holder samples and periodic reports are under way. */
class ExitStormTest extends JvmTest {
    /** Three ways on five JDKs make 300. */
    private static final int RUNS = Setup.FULL ? 100 : 20;

    @ParameterizedTest
    @ValueSource(strings = {"exit", "halt", "SIGTERM"})
    void endsAsWithoutTheAgentAndLeavesAWholeReport(String way) throws IOException {
        Child bare = end(storm(way, 0).withoutAgent().start(), way, 0);
        assertEquals(way.equals("halt") ? "ready\n" : "ready\nhook\n", bare.stdout());
        for (int run = 0; run < RUNS; run++) {
            Files.deleteIfExists(dir.resolve("locks.json"));
            Files.deleteIfExists(dir.resolve("locks.txt"));
            Child jvm = end(storm(way, run).options("quiet,every=5ms,log=waits.log").start(), way, run);
            assertEquals(bare.stdout(), jvm.stdout());
            assertEquals(bare.stderr(), jvm.stderr());
            Profile profile = jvm.profile();
            assertEquals("exit", profile.reason());
            assertEquals(1, Profile.sum(profile.sitesOn("Stuck"), "waits"));
            assertTrue(Profile.sum(profile.sitesOn("Lock"), "waits") > 0);
            assertTrue(jvm.text().contains("ExitStorm.getStuck") && jvm.text().endsWith("\n"), jvm::text);
            assertEquals(List.of(), Stream.of(dir.toFile().list()).filter(name -> name.startsWith(".")).toList(),
                         "lock files and temporary files");
        }
    }

    private Launch storm(String way, int run) {
        String[] args = way.equals("SIGTERM") ? new String[] {"stay", "0"} : new String[] {way, "" + delayMs(run)};
        Launch launch = Setup.JDK >= 21 && run % 2 == 1 ? jvm(ExitStorm.class, args[0], args[1], "virtual")
                                                        : jvm(ExitStorm.class, args);
        return launch.flags("-XX:TieredStopAtLevel=1");
    }

    private static Child end(Child jvm, String way, int run) {
        if (!way.equals("SIGTERM")) {
            return jvm.awaitExit(7);
        }
        jvm.awaitLine("ready");
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(delayMs(run)));
        return jvm.signal("TERM").awaitExit(143);
    }

    /** Spreads the end from before the sampler's first sample, when it loads classes, to well after. */
    private static int delayMs(int run) {
        return run * 37 % 100;
    }
}
