package junit.outputs;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.stream.Stream;
import junit.harness.Child;
import junit.harness.DefaultJdkOnly;
import junit.harness.JvmTest;
import junit.harness.Node;
import junit.harness.Profile;
import junit.harness.Setup;
import junit.harness.Source;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import workloads.ManySites;
import workloads.NoDebugInfo;
import workloads.Puppet;

/** What "go tool pprof" makes of .pb.gz files. */
@DefaultJdkOnly
class PprofTest extends JvmTest {
    private static final String AGENT = "agent.pb.gz";
    private static final String COMMAND = "command.pb.gz";

    @BeforeEach
    void needsGo() {
        assumeInstalled("go", "golang-go");
    }

    @Test
    void showsTotalsLinesCallersAndMonitors() {
        Profile profile = jvm(Puppet.class, "contend 3 5", "library").options("file=" + AGENT).run().profile();
        jlockprof("report", "locks.json", "-o", COMMAND).finish();
        for (String file : List.of(AGENT, COMMAND)) {
            assertTotals(profile.object("totals"), file);
            String top = pprof(file, "-top", "-lines", "-unit=ns", "-tagfocus=monitor_class=Puppet.Lock");
            assertEquals(List.of(profile.site(Puppet.class, "enter").blockedNs() + "ns workloads.Puppet.enter "
                                 + "workloads/Puppet.java:" + Source.line(Puppet.class, "enter")),
                         top.lines()
                                 .map(line -> line.trim().split(" +"))
                                 .filter(row -> row.length == 7 && row[0].matches("[1-9]\\d*ns"))
                                 .map(row -> String.join(" ", row[0], row[5], row[6]))
                                 .toList(),
                         top);
            String traces = pprof(file, "-traces").replaceAll("\\s+", " ");
            assertTrue(traces.matches(".*monitor_class: java.util.Hashtable \\S+ java.util.Hashtable.put "
                                      + "workloads.Puppet.useLibrary .*"),
                       traces);
        }
        String listing = pprof(AGENT, "-list=Puppet.enter", "-source_path=" + Setup.ROOT.resolve("java-tests"));
        assertTrue(listing.lines().anyMatch(line -> line.matches(" *[0-9.]+m?s .*// @enter")), listing);
    }

    @Test
    void holdersHaveAProfileOfTheirOwn() {
        String file = "agent.holders.pb.gz";
        Profile profile = jvm(Puppet.class, "contend 3 100").options("file=" + file).run().profile();
        String top = pprof(file, "-top", "-unit=ns");
        assertTrue(top.contains("Type: delay_caused") &&
                           top.contains(" of " + profile.object("totals").blockedNs() + "ns total"),
                   top);
        String traces = pprof(file, "-traces", "-tagfocus=monitor_class=Puppet.Lock").replaceAll("\\s+", " ");
        assertTrue(traces.matches(".* workloads.Stage.contend .* workloads.Puppet.main .*"), traces);
    }

    @Test
    void totalHoldsWhenSitesAndStacksDoNotFitInMemory() {
        Profile profile = jvm(ManySites.class).options("memory=1m,file=" + AGENT).run().profile();
        assertTotals(profile.object("totals"), AGENT);
        assertTrue(pprof(AGENT, "-top", "-nodefraction=0").contains("[stack not kept]"));
    }

    @Test
    void classWithoutDebugInformationKeepsItsName() {
        jvm(NoDebugInfo.class).options("file=" + AGENT).run();
        String traces = pprof(AGENT, "-traces", "-lines");
        assertTrue(traces.contains("workloads.NoDebugInfo."), traces);
    }

    @Test
    void profileWithNoWaitsCanBeRead() {
        jvm(Puppet.class).options("threshold=1h,file=" + AGENT).run();
        String raw = pprof(AGENT, "-raw");
        assertTrue(raw.contains("contentions/count delay/nanoseconds\nLocations"), raw);
    }

    private void assertTotals(Node totals, String file) {
        String delay = pprof(file, "-top", "-unit=ns");
        assertTrue(delay.contains("Type: delay") && delay.contains(" of " + totals.blockedNs() + "ns total"), delay);
        String count = pprof(file, "-top", "-sample_index=contentions");
        assertTrue(count.contains(" of " + totals.waits() + " total"), count);
    }

    private String pprof(String file, String... flags) {
        Child child = process(Stream.of(List.of("go", "tool", "pprof"), List.of(flags), List.of(file))
                                      .flatMap(List::stream)
                                      .toArray(String[] ::new))
                              .finish();
        assertEquals("", child.stderr());
        return child.stdout();
    }
}
