package junit.waits;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import junit.harness.Attach;
import junit.harness.Child;
import junit.harness.JvmTest;
import junit.harness.Launch;
import junit.harness.Node;
import junit.harness.Profile;
import junit.harness.Setup;
import junit.harness.Source;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import workloads.VirtualLockStorm;
import workloads.VirtualLocks;

/** Virtual threads under locks=all, and those that were waiting before an attach. */
class VirtualLocksTest extends JvmTest {
    private static final String REENTRANT = "java.util.concurrent.locks.ReentrantLock";
    private static final String ATTACH = "file=locks.json,every=100ms,budget=20%,quiet";

    @BeforeEach
    void needVirtualThreads() {
        assumeJdk(21, "virtual threads");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void eachKindWaitsOnceAtItsLine(boolean attached) {
        Child child = attached ? attach(bare().start().ask("idle"), "locks=all") : profiled().start().ask("idle");
        Profile profile = child.ask("kinds").finish().profile();
        Map<String, String> kinds =
                Map.of("lock", "reentrant_lock", "timeOut", "reentrant_lock", "interruptibly", "reentrant_lock", "read",
                       "read_lock", "write", "write_lock", "stampedWrite", "write_lock", "permit", "semaphore");
        kinds.forEach((method, kind) -> {
            Node site = assertWaits(profile, method, 1);
            assertEquals(kind, site.string("kind"));
            assertEquals("waiter", site.list("longest").get(0).string("thread"));
            assertTrue(site.blockedNs() >= VirtualLocks.HOLD_MS * 1_000_000, site::toString);
        });
        assertEquals(kinds.size(), Profile.sum(profile.sitesIn(VirtualLocks.class), "waits"));
        // One after another, so together they fit into the run.
        assertTrue(Profile.sum(profile.sitesIn(VirtualLocks.class), "blocked_ns") <
                   profile.recording().number("duration_ns"));
        assertEquals("workloads.VirtualLocks.LOCK", profile.site(VirtualLocks.class, "lock").string("field"));
        assertEquals("all", profile.recording().string("locks"));
        assertNothingOpenOrLost(profile);
    }

    @Test
    void pinnedWaitCountsOnce() {
        Profile profile = profiled().start().ask("pinned").finish().profile();
        assertWaits(profile, "lockPinned", 1);
        assertTrue(assertWaits(profile, "timeOutPinned", 1).blockedNs() >= VirtualLocks.HOLD_MS * 1_000_000);
        assertNothingOpenOrLost(profile);
    }

    @Test
    void nothingIsTimedWithoutTheOption() {
        assertEquals(List.of(), scene().start().ask("kinds").finish().profile().sitesOn(REENTRANT));
    }

    @Test
    void waitForAMonitorLastsThroughItsMounts() {
        Profile profile = profiled().start().ask("block 3").ask("drain").finish().profile();
        assertWaits(profile, "enter", 3);
        assertNothingOpenOrLost(profile);
    }

    @Test
    void virtualHolderIsNamedAndStalls() {
        Child child = profiled().watched().start().ask("queue 5");
        child.awaitProfile(seen -> seen.samplesOn(REENTRANT) >= 10 && !seen.list("stalls").isEmpty());
        Profile profile = child.ask("drain").finish().profile();
        assertWaits(profile, "lock", 5);
        Node holder = profile.chainOn(REENTRANT).get(0);
        assertEquals("holder parked", holder.string("thread") + " " + holder.string("state"));
        assertTrue(holder.passesThrough("workloads.VirtualLocks.keepLock"), holder::toString);
        Node stall = profile.list("stalls").get(0);
        assertEquals("5 holder", stall.waits() + " " + stall.object("holder").string("thread"));
    }

    @ParameterizedTest
    @CsvSource({"cycle, reentrant_lock, reentrant_lock", "mixed, reentrant_lock, monitor",
                "monitors, monitor, monitor"})
    void
    deadlockIsFoundAsItFormsAfterAResetAndOnAttach(String cycle, String anns, String bobs) {
        List<String> expected = List.of("ann " + anns + " bob", "bob " + bobs + " ann");
        Child child = profiled().attachable().watched().start().ask(cycle);
        Profile first = child.awaitProfile(VirtualLocksTest::hasDeadlock);
        assertEquals(expected, deadlock(first));
        Attach.order(child, "reset");
        child.awaitProfile(seen -> hasDeadlock(seen) && startMs(seen) > startMs(first));
        Profile second = child.finish().profile();
        assertEquals(expected, deadlock(second));
        assertEquals(2, second.recording().number("earlier_waits"));

        Child attached = attach(bare().start().ask(cycle), "locks=all");
        assertEquals(expected,
                     deadlock(attached.awaitProfile(seen -> hasDeadlock(seen) && startMs(seen) > startMs(second))));
        attached.finish();
    }

    @Test
    void cycleWithATimeOutIsNoDeadlock() {
        Child child = profiled().watched().start().ask("timed-cycle");
        child.awaitProfile(seen -> seen.samplesOn(REENTRANT) >= 5);
        assertFalse(hasDeadlock(child.finish().profile()));
    }

    @ParameterizedTest
    @CsvSource({"queue, 1, lock, " + REENTRANT, "queue, 3, lock, " + REENTRANT,
                "block, 3, enter, workloads.VirtualLocks$Gate"})
    void
    earlierWaitsCountOnceAndLaterOnesAreExact(String command, int count, String method, String lock) {
        Child child = attach(bare().start().ask(command + " " + count), "locks=all");
        child.awaitProfile(seen -> seen.list("unfinished").size() == count && seen.samplesOn(lock) > 0);
        Profile profile = child.ask("release").finish().profile();
        Node site = assertWaits(profile, method, count);
        assertEquals(lock, site.string("monitor_class"));
        assertEquals(count, site.list("longest").stream().filter(wait -> wait.isTrue("at_least")).count());
        assertEquals("holder", profile.chainOn(lock).get(0).string("thread"));
        assertWaits(profile, "again", count);
        assertNothingOpenOrLost(profile);
    }

    @Test
    void earlierWaitsForAMonitorNeedNoOption() {
        Child child = attach(bare().start().ask("monitors").ask("queue 2"), "locks=monitors");
        child.awaitProfile(VirtualLocksTest::hasDeadlock);
        assertEquals(2, child.finish().profile().recording().number("earlier_waits"));
    }

    @Test
    void earlierCrowdIsCountedAndHidesNoDeadlock() {
        Child child = attach(bare().start().ask("queue 5000").ask("cycle"), "locks=all");
        Profile profile = child.awaitProfile(
                seen
                -> hasDeadlock(seen) &&
                           seen.recording().number("earlier_waits") + seen.recording().number("lost_waits") >= 5002);
        assertEquals(5002, profile.recording().number("earlier_waits") + profile.recording().number("lost_waits"));
        assertTrue(profile.recording().number("earlier_waits") <= 1002);
        child.finish();
    }

    @Test
    void burstIsCountedExactly() {
        int count = Setup.FULL ? 100_000 : 20_000;
        Child child = scene().flags("-Xmx1g").options("locks=all,memory=2m").start();
        Profile profile = child.ask("queue " + count).ask("drain").finish().profile();
        assertWaits(profile, "lock", count);
        assertNothingOpenOrLost(profile);
    }

    /** Most get no stack as they begin to wait, so the sampler takes it once they have unmounted. */
    @Test
    void stackThatIsTakenLaterIsTheSame() {
        Child child = scene().options("locks=all,budget=50%").watched().start().ask("queue 4000");
        Profile queued = child.awaitProfile(seen -> Profile.sum(seen.sitesIn(VirtualLocks.class), "waits") == 4000);
        long skipped = queued.site(VirtualLocks.class, "lock").number("skipped_stacks");
        child.awaitProfile(
                seen -> seen.site(VirtualLocks.class, "lock").number("skipped_stacks") <= Math.max(0, skipped - 100));
        assertWaits(child.ask("drain").finish().profile(), "lock", 4000);
    }

    @Test
    void twoRecordingsSeeTheSameWaitsAndALaterOneStartsClean() {
        Child child = attach(profiled().attachable().start().ask("idle"), "locks=all", "file=second.json,quiet");
        Attach.order(child.ask("queue 4").ask("drain"), "stop");
        assertWaits(child.profile(), "lock", 4);
        assertWaits(Profile.read(dir.resolve("second.json")), "lock", 4);
        assertEquals(List.of(), attach(child, "locks=monitors").ask("kinds").finish().profile().sitesOn(REENTRANT));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void stormSurvivesResetsStopsAndTheEnd(boolean exit) {
        // With fewer carriers JDK 21 can keep them all on their own queues, and never run a thread that yielded.
        Child child = jvm(VirtualLockStorm.class)
                              .flags("-Djdk.virtualThreadScheduler.parallelism=8")
                              .attachable()
                              .withoutAgent()
                              .start();
        child.awaitLine("ready");
        for (int round = Setup.FULL ? 30 : 3; round > 0; round--) {
            attach(child, "locks=all", "file=second.json,quiet");
            attach(child, "locks=all");
            Attach.order(child, "reset");
            Attach.order(child, "stop");
        }
        long before = startMs(child.profile());
        List<String> places = Stream.of("lock", "timeOut", "lockInMonitor")
                                      .map(method -> Source.place(VirtualLockStorm.class, method, method))
                                      .toList();
        attach(child, "locks=all")
                .awaitProfile(
                        seen
                        -> startMs(seen) > before &&
                                   seen.sitesOn(REENTRANT).stream().map(Node::place).toList().containsAll(places));
        if (exit) {
            assertEquals("exit", child.tell("exit").awaitExit(7).profile().reason());
            return;
        }
        assertEquals("ready\ndone\n", child.finish().stdout());
        assertNothingOpenOrLost(child.profile());
    }

    /** Before JDK 24 each thread that waits for a monitor keeps a carrier. */
    private Launch scene() {
        return jvm(VirtualLocks.class).flags("-Djdk.virtualThreadScheduler.parallelism=6");
    }

    private Launch profiled() {
        return scene().options("locks=all");
    }

    private Launch bare() {
        return scene().withoutAgent().attachable();
    }

    private static Child attach(Child child, String locks) {
        return attach(child, locks, ATTACH);
    }

    private static Child attach(Child child, String locks, String options) {
        Attach.order(child, locks + "," + options);
        return child;
    }

    private static Node assertWaits(Profile profile, String method, long waits) {
        Node site = profile.site(VirtualLocks.class, method);
        assertEquals(waits + " " + Source.place(VirtualLocks.class, method, method), site.waits() + " " + site.place());
        assertEquals(List.of(site.place()), stacks(site).stream().map(stack -> stack.get(0).place()).toList());
        return site;
    }

    private static List<List<Node>> stacks(Node site) {
        return site.list("stacks").stream().filter(share -> !share.isNull("stack")).map(Node::stack).toList();
    }

    private static void assertNothingOpenOrLost(Profile profile) {
        assertEquals(
                List.of(),
                profile.list("unfinished").stream().filter(wait -> wait.place().startsWith("workloads.")).toList());
        assertEquals(0, profile.recording().number("lost_waits"));
    }

    private static long startMs(Profile profile) {
        return profile.recording().number("start_unix_ms");
    }

    private static boolean hasDeadlock(Profile profile) {
        return !profile.list("deadlocks").isEmpty();
    }

    private static List<String> deadlock(Profile profile) {
        assertEquals(1, profile.list("deadlocks").size());
        return profile.list("deadlocks")
                .get(0)
                .list("threads")
                .stream()
                .map(wait -> String.join(" ", wait.string("thread"), wait.string("kind"), wait.string("held_by")))
                .sorted()
                .toList();
    }
}
