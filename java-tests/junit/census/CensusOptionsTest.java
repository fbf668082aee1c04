package junit.census;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Set;
import junit.harness.Child;
import junit.harness.CommandSupport;
import junit.harness.Profile;
import org.junit.jupiter.api.Test;
import workloads.Jams;

/** Three threads wait for one ReentrantLock, beside 200 idle ones. */
class CensusOptionsTest extends CommandSupport {
    private static final String WAIT = "reentrant_lock locker-* < owner update";

    @Test
    void sampledWaitsStayOutOfSitesAndReachTheStallLog() {
        Child child = jvm(Jams.class, "oneLock").options("stalls=stalls.log," + Census.AMPLE_BUDGET).watched().start();
        assertEquals(List.of(), Census.await(child, "lock", Census::waits, WAIT).sitesIn(Jams.class));
        String entry = "(?s).*ReentrantLock[^\n]*\n\"owner\" sleeping\n.*\tat workloads\\.Jams\\.update\\(.*";
        child.await("the stall", () -> Child.read(dir.resolve("stalls.log")).matches(entry));
        child.finish();
    }

    @Test
    void attachFindsThreadsThatWereStuckBefore() {
        Child child = jvm(Jams.class, "oneLock").withoutAgent().start();
        child.awaitLine("ready");
        Child attach = attach(child.pid());
        awaitDump(child, seen -> seen.string("bottleneck").equals("lock") && Census.waits(seen).equals(Set.of(WAIT)));
        interrupt(attach);
        child.finish();
    }

    @Test
    void timedWaitsAreNotCountedTwice() {
        Child child = jvm(Jams.class, "oneLock").options("locks=all," + Census.AMPLE_BUDGET).watched().start();
        Profile profile = Census.await(child, "lock", Census::waits, WAIT);
        assertEquals(3, profile.site(Jams.class, "update").waits());
        assertTrue(profile.list("sampled_waits").get(0).isTrue("timed_exactly"));
        child.awaitProfile(seen -> seen.list("stalls").stream().anyMatch(stall -> stall.number("waits") == 3));
        assertEquals(List.of(false), child.finish()
                                             .profile()
                                             .list("stalls")
                                             .stream()
                                             .filter(stall -> stall.string("monitor_class").endsWith("ReentrantLock"))
                                             .map(stall -> stall.isTrue("sampled"))
                                             .toList());
        assertFalse(child.text().matches("(?s).*Other waits, sampled: [1-9].*"), child::text);
    }

    @Test
    void holdersOffTakesNoCensus() {
        Child child = jvm(Jams.class, "oneLock").options("holders=off").watched().start();
        child.awaitLine("ready");
        Profile profile = child.awaitProfile(seen -> seen.recording().number("duration_ns") > 500_000_000);
        assertEquals(0, profile.recording().number("census_looks"));
        assertEquals(List.of(), profile.list("thread_groups"));
        assertEquals("unknown", profile.string("bottleneck"));
    }
}
