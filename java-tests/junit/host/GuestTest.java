package junit.host;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import junit.harness.Child;
import junit.harness.JvmTest;
import junit.harness.Launch;
import junit.harness.Setup;
import org.junit.jupiter.api.Test;
import workloads.LateSettings;
import workloads.ParkedLocks;

/** The application behaves as it does without the agent. */
class GuestTest extends JvmTest {
    /** What the agent may initialise. None of these has a static initialiser that reads a setting. */
    private static final List<String> ALLOWED =
            List.of("Ljlockprof/Hook" // Its own, through which locks=all binds park.
            );

    @Test
    void securityOverridesThatAreNamedLateStillApply() {
        String expected = jvm(LateSettings.class).withoutAgent().start().tell("").awaitLine("ttl=");
        assertEquals(expected, sampled(jvm(LateSettings.class)).tell("").awaitLine("ttl="));
    }

    @Test
    void noClassIsInitialisedBecauseOfTheAgent() {
        String lister = "-agentpath:" + Setup.nativeLibrary("initialised");
        Child plain = jvm(LateSettings.class).withoutAgent().flags(lister).start();
        plain.awaitLine("ready");
        Set<String> expected = initialised(plain);
        Set<String> extra = initialised(sampled(jvm(LateSettings.class).flags(lister)));
        assertEquals(true, extra.removeAll(expected));
        extra.removeIf(name -> ALLOWED.stream().anyMatch(name::startsWith));
        assertEquals(Set.of(), extra);
    }

    @Test
    void aheadOfTimeCacheIsStillUsed() {
        assumeJdk(25, "-XX:AOTCacheOutput");
        process(Setup.tool("jar"), "cf", "app.jar", "-C", Setup.WORKLOADS.toString(), ".").awaitExit(0);
        String main = ParkedLocks.class.getName();
        process(Setup.tool("java"), "-Xmx256m", "-XX:AOTCacheOutput=app.aot", "-cp", "app.jar", main, "kinds")
                .awaitExit(0);
        Child jvm = process(Setup.tool("java"), "-Xmx256m", "-XX:AOTCache=app.aot", "-XX:AOTMode=on",
                            "-agentpath:" + Setup.LIBRARY + "=quiet,locks=all,file=locks.json", "-cp", "app.jar", main,
                            "kinds")
                            .awaitExit(0);
        assertEquals("", jvm.stdout() + jvm.stderr());
        assertEquals(1, jvm.profile().site(ParkedLocks.class, "lock").waits());
    }

    /** Returns once the agent has done all that it ever does. */
    private static Child sampled(Launch launch) {
        Child jvm = launch.options("locks=all").watched().start();
        jvm.awaitProfile(
                seen -> seen.samplesOn("Lock") > 0 && seen.samplesOn("java.util.concurrent.locks.ReentrantLock") > 0);
        return jvm;
    }

    private Set<String> initialised(Child jvm) {
        jvm.finish();
        return new TreeSet<>(Child.read(dir.resolve("initialised.txt")).lines().toList());
    }
}
