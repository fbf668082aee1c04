package junit.waits;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.List;
import junit.harness.Child;
import junit.harness.JvmTest;
import junit.harness.Node;
import junit.harness.Profile;
import junit.harness.Setup;
import junit.harness.Source;
import org.junit.jupiter.api.Test;
import workloads.InterruptStorm;
import workloads.VirtualThreads;

/** Virtual threads, which stay on their carrier while blocked on 21 and leave it from 24. */
class VirtualThreadsTest extends JvmTest {
    @Test
    void waitsBelongToTheVirtualThread() {
        assumeJdk(21, "virtual threads");
        int batch = Setup.JDK >= 24 ? 100 : 3;
        Node site = run(2, batch).site(VirtualThreads.class, "enter");
        assertEquals(2 * batch + " workloads.VirtualThreads$Lock " +
                             Source.place(VirtualThreads.class, "enter", "enter"),
                     Profile.describe(site));
        assertEquals(2 * batch, site.number("thread_count"));
        assertEquals(List.of("virtual-*"), site.list("threads").stream().map(pool -> pool.string("name")).toList());
    }

    @Test
    void memoryDoesNotGrowWithTheNumberOfThreads() {
        assumeJdk(21, "virtual threads");
        long few = run(300, 1).recording().number("memory_bytes");
        Profile many = run(4300, 1);
        assertEquals(4300, many.site(VirtualThreads.class, "enter").waits());
        assertTrue(many.list("unfinished").stream().noneMatch(wait -> wait.string("thread").startsWith("virtual-")));
        // The margin is for sites of the JVM's own, which differ from run to run.
        long growth = many.recording().number("memory_bytes") - few;
        assertTrue(growth < 4000 * 24, "4,000 more threads took " + growth + " bytes");
    }

    @Test
    void interruptingAYieldingThreadDoesNotDeadlock() {
        assumeTrue(Setup.JDK == 21, "only JDK 21 has virtual threads and takes a monitor to interrupt them");
        Child child = jvm(InterruptStorm.class).options("every=100ms").start();
        // A faulty agent hangs 21 within a few waits.
        child.awaitProfile(profile -> profile.object("totals").waits() >= 100);
        assertEquals("done\n", child.finish().stdout());
    }

    private Profile run(int rounds, int batch) {
        return jvm(VirtualThreads.class, "" + rounds, "" + batch)
                .flags("-Djdk.virtualThreadScheduler.parallelism=4")
                .run()
                .profile();
    }
}
