package junit.host;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import junit.harness.Attach;
import junit.harness.Child;
import junit.harness.JvmTest;
import junit.harness.Launch;
import junit.harness.Profile;
import junit.harness.Setup;
import junit.harness.Source;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import workloads.FullHeap;

/** The agent goes on reporting when the Java heap is full, and is never what overflows it. */
class FullHeapTest extends JvmTest {
    private static final String EXIT_ON_ERROR = "-XX:+ExitOnOutOfMemoryError";

    @ParameterizedTest
    @ValueSource(strings = {"G1", "Parallel", "Serial"})
    void waitsAndHoldersAreReportedWhileTheHeapIsFull(String collector) {
        Child jvm = start(small().flags("-XX:+Use" + collector + "GC")).ask("o").ask("w").ask("w");
        jvm.awaitProfile(profile -> waits(profile) == 2 && looks(profile) > 0);
        long samples = jvm.ask("f").ask("w").profile().samplesOn("Lock");
        Profile after = jvm.awaitProfile(profile -> waits(profile) == 3 && profile.samplesOn("Lock") > samples);
        assertEquals("on", after.recording().string("holders"));
        assertEquals(Source.place(FullHeap.class, "enter", "enter"), after.site(FullHeap.class, "enter").place());
        assertEquals(3, waits(jvm.ask("m").finish().profile()));
        assertEquals("", jvm.stderr());
    }

    /** Epsilon never collects, so here the first object that the agent made would end the JVM. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void agentAllocatesNothingInAFullHeap(boolean sampledBefore) {
        // From the boot class path, the workload spares the agent no look-up through the system class loader.
        Child jvm = start(small().flags(collector("Epsilon"))
                                  .flags("-Xms32m", "-XX:-UseTLAB", "-Xint", EXIT_ON_ERROR,
                                         "-Xbootclasspath/a:" + Setup.WORKLOADS));
        jvm.ask(sampledBefore ? "w" : "").awaitProfile(profile -> !sampledBefore || profile.samplesOn("Lock") > 0);
        jvm.ask("b").ask("w");
        long waits = sampledBefore ? 2 : 1;
        long looks = looks(jvm.awaitProfile(profile -> waits(profile) == waits));
        jvm.awaitProfile(profile -> looks(profile) > looks + 3);
        jvm.ask("").signal("KILL").awaitExit(137);
    }

    @Test
    void exitOnOutOfMemoryErrorLeavesTheLastPeriodicReport() {
        long launchMs = System.currentTimeMillis();
        Child jvm = start(small().flags(EXIT_ON_ERROR)).ask("w").ask("w");
        jvm.awaitProfile(profile -> waits(profile) == 2);
        Profile profile = jvm.tell("o").awaitExit(3).profile();
        assertEquals("periodic", profile.reason());
        assertEquals(2, waits(profile));
        long writtenMs = profile.recording().number("written_unix_ms");
        assertTrue(launchMs <= writtenMs && writtenMs <= System.currentTimeMillis(), profile.recording()::toString);
        assertEquals(List.of(), jvm.notices());
    }

    @Test
    void attachToAFullHeapIsRefusedAndWorksLater() {
        Child jvm = start(small().withoutAgent().attachable().flags("-XX:+UseSerialGC")).ask("o");
        assertFalse(Attach.tryOrder(jvm, "start,file=locks.json"));
        assertTrue(jvm.stderr().contains("check its heap"), jvm::stderr);
        Attach.order(jvm.ask("f"), "start,file=locks.json");
        assertEquals(1, waits(jvm.ask("w").finish().profile()));
    }

    private Launch small() {
        return jvm(FullHeap.class).options("quiet").watched().flags("-Xmx32m");
    }

    private static Child start(Launch launch) {
        Child jvm = launch.start();
        jvm.awaitLine("done");
        return jvm;
    }

    private static long waits(Profile profile) {
        return Profile.sum(profile.sitesIn(FullHeap.class), "waits");
    }

    private static long looks(Profile profile) {
        return profile.samplesOn("Lock");
    }
}
