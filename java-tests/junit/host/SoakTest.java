package junit.host;

import static junit.harness.Footprint.assertFlat;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import junit.harness.Child;
import junit.harness.Footprint;
import junit.harness.JvmTest;
import junit.harness.Profile;
import junit.harness.Setup;
import org.junit.jupiter.api.Test;

/**
 * Tomcat under load, with periodic reports, a log, thread churn and redeployments. The first half of the run warms up,
 * and the last quarter is compared with the third. "make soak" spreads many rounds over minutes, and prints the
 * figures.
 */
class SoakTest extends JvmTest {
    private static final boolean LONG = Setup.SOAK_MINUTES > 0;
    private static final int SAMPLES = 20;
    private static final long SAMPLE_NS = TimeUnit.MINUTES.toNanos(Setup.SOAK_MINUTES) / SAMPLES;
    private static final int ROUNDS_PER_SAMPLE = LONG ? 3 * Setup.SOAK_MINUTES : 3;
    private static final int THREADS_PER_ROUND = 40;

    /** HotSpot never frees a method id, and keeps a little else for each class that it unloads. */
    private static final long MALLOC_SLACK_BYTES = (2 << 20) + 2048L * ROUNDS_PER_SAMPLE * SAMPLES / 4;

    /** The pool of slots, with two weak references each, grows to a share of the cap. This one takes 200 rounds. */
    private static final String MEMORY = "memory=2m";
    private static final int WEAK_SLACK = ROUNDS_PER_SAMPLE * SAMPLES / 2 > 400 ? 20 : 300;

    private final List<Footprint> footprints = new ArrayList<>();
    private final List<Long> tableBytes = new ArrayList<>();

    @Test
    void memoryReferencesAndThreadsStayFlat() throws InterruptedException {
        Child jvm = redeployer()
                            .options(MEMORY +
                                     ",every=250ms,log=waits.log,file=locks.html,history=h,keep=10s,stalls=stalls.log")
                            .start()
                            .ask("load");
        print("%7s %12s %12s %12s %10s %8s %6s%n", "sample", "agent bytes", "malloc bytes", "global refs", "weak refs",
              "threads", "files");
        for (int i = 1; i <= SAMPLES; i++) {
            for (int round = 0; round < ROUNDS_PER_SAMPLE; round++) {
                long startNs = System.nanoTime();
                jvm.ask("redeploy 1 " + THREADS_PER_ROUND);
                TimeUnit.NANOSECONDS.sleep(SAMPLE_NS / ROUNDS_PER_SAMPLE - (System.nanoTime() - startNs));
            }
            RedeployTest.assertLoadersAreCollected(jvm);
            footprints.add(Footprint.of(jvm));
            tableBytes.add(jvm.awaitProfile(profile -> true).recording().number("memory_bytes"));
            printRow("" + i, tableBytes.get(i - 1), footprints.get(i - 1));
        }
        judge(jvm);
        Profile profile = jvm.finish().profile();
        int rounds = SAMPLES * ROUNDS_PER_SAMPLE;
        print("%d redeployments, %d threads, %d waits%n", rounds, rounds * (THREADS_PER_ROUND + 1),
              profile.object("totals").waits());
        RedeployTest.assertOneSite(profile, rounds * (THREADS_PER_ROUND + 1L));
        assertTrue(profile.sitesOn("Lock").stream().anyMatch(site -> site.string("method").equals("busy")));
        assertEquals(0, profile.recording().number("lost_waits"));
        assertEquals(0, profile.recording().number("folded_details"), "the cap must not be what keeps memory flat");
    }

    private void judge(Child jvm) throws InterruptedException {
        int half = SAMPLES / 2;
        int lastQuarter = SAMPLES * 3 / 4;
        Footprint before = Footprint.floor(footprints.subList(half, lastQuarter));
        Footprint after = Footprint.floor(footprints.subList(lastQuarter, SAMPLES))
                                  .settled(jvm, before.mallocBytes() + MALLOC_SLACK_BYTES);
        print("The least of the third quarter, and of the last:%n");
        printRow("third", tableBytes.get(half), before);
        printRow("last", tableBytes.get(lastQuarter), after);
        assertFlat("the agent's tables", tableBytes.get(half), tableBytes.get(lastQuarter), 128 << 10);
        assertFlat("malloc", before.mallocBytes(), after.mallocBytes(), MALLOC_SLACK_BYTES);
        assertFlat("JNI global references", before.globalRefs(), after.globalRefs(), 10);
        assertFlat("JNI weak references", before.weakRefs(), after.weakRefs(), WEAK_SLACK);
        assertFlat("threads", before.threads(), after.threads(), 4);
        assertFlat("open files", before.files(), after.files(), 10);
        assertEquals(List.of(3L), footprints.stream().map(Footprint::agentThreads).distinct().toList());
    }

    private static void printRow(String label, long tableBytes, Footprint footprint) {
        print("%7s %12d %12d %12d %10d %8d %6d%n", label, tableBytes, footprint.mallocBytes(), footprint.globalRefs(),
              footprint.weakRefs(), footprint.threads(), footprint.files());
    }

    private static void print(String format, Object... values) {
        if (LONG) {
            System.out.printf(format, values);
        }
    }
}
