package junit.host;

import static junit.harness.Footprint.assertFlat;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import junit.harness.Child;
import junit.harness.JvmTest;
import junit.harness.Node;
import junit.harness.Profile;
import junit.harness.Setup;
import junit.harness.Source;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import workloads.Reloads;

/** Classes that contend and are then unloaded, again and again. */
class RedeployTest extends JvmTest {
    private static final int DEPLOYMENTS = Setup.repeats(200, 40);
    private static final int BATCHES = 4;

    @ParameterizedTest
    @ValueSource(strings = {"G1", "Parallel", "Z", "Shenandoah"})
    void tomcatRedeploysWithoutALeak(String collector) {
        assumeJdk(collector.equals("Z") ? 12 : 8, "class unloading under ZGC");
        // Each look of the census finds the deploying thread somewhere new, and keeps that stack until its own share
        // of the memory is full. Few looks keep that from passing for a leak.
        Child jvm = redeployer().options("budget=0.1%").flags(collector(collector)).start();
        long[] tableBytes = new long[BATCHES];
        for (int i = 0; i < BATCHES; i++) {
            assertLoadersAreCollected(jvm.ask("redeploy " + DEPLOYMENTS / BATCHES + " 2"));
            Profile profile = jvm.dump();
            assertOneSite(profile, 3L * (i + 1) * DEPLOYMENTS / BATCHES);
            tableBytes[i] = profile.recording().number("memory_bytes");
        }
        // Histograms and timelines fill up to their fixed sizes, and Tomcat's own locks add a site now and then.
        assertFlat("the agent's tables", tableBytes[0], tableBytes[BATCHES - 1], 128 << 10);
        assertOneSite(jvm.finish().profile(), 3L * DEPLOYMENTS);
    }

    /** Needs no Tomcat, so it covers JDK 8, and is quick enough to show a leak of a hundred bytes a time. */
    @ParameterizedTest
    @ValueSource(strings = {"G1", "Parallel"})
    void reloadedClassesAddNothingToTheTables(String collector) {
        Child jvm = jvm(Reloads.class).flags(collector(collector)).start();
        long beforeBytes = jvm.ask("300").dump().recording().number("memory_bytes");
        Profile profile = jvm.ask("700").finish().profile();
        assertFlat("the agent's tables", beforeBytes, profile.recording().number("memory_bytes"), 64 << 10);
        assertEquals(List.of("1000 " + Reloads.Plugin.class.getName() + " " +
                             Source.place(Reloads.Plugin.class, "run", "plugin")),
                     Profile.describe(profile.sitesIn(Reloads.Plugin.class)));
    }

    static void assertLoadersAreCollected(Child jvm) {
        List<String> counts = jvm.ask("collect").stdout().lines().filter(line -> line.startsWith("loaders ")).toList();
        assertEquals("loaders 0", counts.get(counts.size() - 1));
    }

    /** All copies of the application make one row, with one stack for its own threads and one for Tomcat's. */
    static void assertOneSite(Profile profile, long waits) {
        List<Node> sites =
                profile.sitesOn("Lock").stream().filter(site -> site.string("method").equals("enter")).toList();
        assertEquals(List.of(waits + " webapp.Counter$Lock webapp.Counter.enter:" +
                             Source.line("tomcat/webapp/Counter.java", "enter")),
                     Profile.describe(sites));
        assertEquals("webapp.Counter.LOCK", sites.get(0).string("field"));
        List<Node> stacks = sites.get(0).list("stacks").stream().filter(stack -> !stack.isNull("stack")).toList();
        assertTrue(stacks.size() == 1 || stacks.size() == 2, stacks::toString);
        stacks.forEach(stack -> assertEquals("Counter.java", stack.stack().get(0).string("file")));
    }
}
