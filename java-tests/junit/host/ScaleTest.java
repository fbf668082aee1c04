package junit.host;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import junit.harness.Child;
import junit.harness.FaultSupport;
import junit.harness.Node;
import junit.harness.Profile;
import junit.harness.Setup;
import org.junit.jupiter.api.Test;
import workloads.Burst;
import workloads.Multitude;
import workloads.Puppet;

/** The smallest memory cap, against far more than fits under it. */
class ScaleTest extends FaultSupport {
    private static final int MILLION = 1_000_000;

    @Test
    void distinctStacksNamesAndLocksAreFolded() {
        int count = THOROUGH ? MILLION : 20_000;
        Child jvm = run("distinct", count, 50);
        Node site = checkedSite(jvm.profile(), Multitude.class, count);
        assertEquals(count, Profile.sum(site.list("threads"), "waits"));
        assertTrue(site.number("instance_count") > count / 2, site::toString);
        assertSaysWhatWasFolded(jvm);
    }

    @Test
    void virtualThreadsTakeNoMemoryEach() {
        assumeJdk(21, "virtual threads");
        // Before 24 a blocked virtual thread keeps its carrier, so few can wait at once.
        boolean unmounts = Setup.JDK >= 24;
        int count = unmounts || FULL ? MILLION : 20_000;
        // memory=1m has 192 slots for the waits at one site, and a wait without one has no thread name.
        Child jvm = unmounts ? run("virtual", count, 160) : run("pinned", count, 50);
        Node site = checkedSite(jvm.profile(), Multitude.class, count);
        assertEquals(List.of("virtual-*"), site.list("threads").stream().map(pool -> pool.string("name")).toList());
        assertTrue(site.number("thread_count") > count / 2, site::toString);
    }

    @Test
    void incidentAfterABurstIsDescribedInFull() {
        assumeJdk(24, "virtual threads that unmount while they wait for a monitor");
        int count = 50_000;
        Child jvm = jvm(Burst.class, "" + count).options("memory=2m").watched().start();
        // An earlier look may find it in Thread.start or a class loader, whose blocks could have taken the lock too.
        jvm.awaitProfile(seen
                         -> seen.samplesOn("Incident") > 0 &&
                                    seen.chainOn("Incident").get(0).passesThrough("java.io.FileInputStream.read"));
        Profile profile = jvm.finish().profile();
        assertEquals(count, profile.site(Burst.class, "pass").waits());
        assertEquals(List.of(), profile.sitesOn("(overflow)"));
        assertTrue(profile.sitesOn("Incident").get(0).list("stacks").get(0).passesThrough("workloads.Burst.lambda"));
        assertEquals("main", profile.chainOn("Incident").get(0).lockMethod());
    }

    @Test
    void deepStackIsKeptWhole() {
        Child jvm = deep("file=locks.html,file=locks.pb.gz,file=locks.collapsed").ask("deep 10000").finish();
        List<Node> stack = jvm.profile().site(Puppet.class, "enter").list("stacks").get(0).stack();
        assertEquals(10_000, stack.stream().filter(frame -> frame.string("method").equals("descend")).count());
        assertEquals(0, warnings(jvm, ""), jvm::stderr);
    }

    @Test
    void deepStacksThatDoNotFitAreFolded() {
        Child jvm = deep("memory=1m");
        // The stack budget decides how many waits that takes.
        int[] waits = {0};
        jvm.await("a full memory", () -> {
            jvm.ask("deep " + (10_000 + waits[0]++));
            return jvm.dump().recording().number("folded_details") > 0;
        });
        checkedSite(jvm.finish().profile(), Puppet.class, waits[0]);
        assertSaysWhatWasFolded(jvm);
    }

    private Child run(String kind, int count, int batch) {
        Child jvm = jvm(Multitude.class, kind, "" + count, "" + batch)
                            .options("memory=1m")
                            .flags("-Djdk.virtualThreadScheduler.parallelism=" + (Setup.JDK >= 24 ? 1 : 2 * batch))
                            .start();
        // Step by step, so that the time-out applies to progress and not to the whole.
        for (int done = 0; done < count; done += 10_000) {
            jvm.awaitLine("waits ");
        }
        return jvm.finish();
    }

    private Child deep(String options) {
        return jvm(Puppet.class).options("depth=16384," + options).flags("-Xss8m").start();
    }

    private static Node checkedSite(Profile profile, Class<?> workload, int waits) {
        Node site = profile.site(workload, "enter");
        assertEquals(waits, site.waits());
        assertEquals(0, profile.recording().number("lost_waits"));
        assertTrue(profile.recording().number("memory_bytes") <= 1 << 20, profile.recording()::toString);
        return site;
    }

    private static void assertSaysWhatWasFolded(Child jvm) {
        assertTrue(jvm.profile().recording().number("folded_details") > 0, jvm.profile().recording()::toString);
        assertContains(jvm.text(), "Memory was full");
    }
}
