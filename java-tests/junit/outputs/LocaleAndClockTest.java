package junit.outputs;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import junit.harness.Child;
import junit.harness.FaultSupport;
import junit.harness.Node;
import junit.harness.Profile;
import junit.harness.Setup;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import workloads.Puppet;

/** The same numbers in any locale, and when the wall clock is set. */
class LocaleAndClockTest extends FaultSupport {
    private static final long DAY_MS = 86_400_000;

    /** Single-byte character sets, because only there does tolower turn a Turkish I into something other than i. */
    @ParameterizedTest
    @CsvSource({"de_DE, ISO-8859-1", "tr_TR, ISO-8859-9"})
    void reportsAreThoseOfTheCLocale(String language, String characters) {
        assumeInstalled("localedef", "libc-bin");
        assumeTrue(Files.exists(Path.of("/usr/share/i18n/locales", language)), "no " + language + " (Debian: locales)");
        process("localedef", "-i", language, "-f", characters, "./" + language).finish();
        Child jvm = jvm(Puppet.class)
                            .options("threshold=0.5,log=waits.log,file=locks.prom,file=locks.collapsed")
                            .env("LOCPATH", "" + dir)
                            .env("LC_ALL", language)
                            .start()
                            .ask("contend 3 20");
        assertContains(Child.read(Path.of("/proc/" + jvm.pid() + "/maps")), language + "/LC_NUMERIC");
        if (Setup.JDK >= 11) {
            // Options at start-up are read before the JVM sets its locale.
            process(Setup.tool("jcmd"), "" + jvm.pid(), "JVMTI.agent_load", "" + Setup.LIBRARY,
                    "\"QUIET,THRESHOLD=1.5 MS,FILE=late.json\"")
                    .finish();
        }
        assertEquals(3, waits(jvm.finish().profile()));
        if (Setup.JDK >= 11) {
            assertEquals(1_500_000, read("late.json").recording().number("threshold_ns"));
        }
        assertEquals(3, logged(dir.resolve("waits.log")));
        assertWholeLines(Child.read(dir.resolve("waits.log")));
        command("report", "locks.json", "-o", "c.txt", "-o", "c.prom", "-o", "c.collapsed").finish();
        for (String ending : List.of(".txt", ".prom", ".collapsed")) {
            assertEquals(Child.read(dir.resolve("c" + ending)), Child.read(dir.resolve("locks" + ending)));
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {400, -400})
    void clockStepInMidWaitMovesInstantsAndNoDuration(int days) throws IOException {
        long launchNs = System.nanoTime();
        Child jvm = jvm(Puppet.class)
                            .options("duration=1h,log=waits.log")
                            .watched()
                            .env("LD_PRELOAD", "" + LIBRARIES.resolve("libclock.so"))
                            .start()
                            .ask("contend 1 20")
                            .ask("hang 2");
        Files.createSymbolicLink(dir.resolve("clock-offset"), Path.of("" + days * DAY_MS / 1000));
        long steppedMs = System.currentTimeMillis() + days * DAY_MS;
        jvm.awaitProfile(profile -> isNear(steppedMs, profile.recording().number("written_unix_ms")));
        awaitPeriods(jvm);
        Profile profile = jvm.ask("release").finish().profile();
        long elapsedNs = System.nanoTime() - launchNs;

        assertEquals("exit", profile.reason());
        assertTrue(profile.recording().number("duration_ns") < elapsedNs, profile.recording()::toString);
        Node site = profile.site(Puppet.class, "enter");
        assertEquals(3, site.waits());
        for (Node wait : site.list("longest")) {
            assertTrue(wait.blockedNs() >= 20_000_000 && wait.blockedNs() < elapsedNs, wait::toString);
            assertTrue(isNear(steppedMs, wait.number("start_unix_ms")), wait::toString);
        }
        List<String> log = Child.read(dir.resolve("waits.log")).lines().toList();
        String last = log.get(log.size() - 1);
        assertTrue(isNear(steppedMs, Instant.parse(last.split("\t")[0]).toEpochMilli()), last);
    }

    private static boolean isNear(long expectedMs, long actualMs) {
        return Math.abs(expectedMs - actualMs) < DAY_MS;
    }
}
