package junit.host;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import junit.harness.Child;
import junit.harness.FaultSupport;
import junit.harness.Node;
import junit.harness.Profile;
import junit.harness.Setup;
import org.junit.jupiter.api.Test;
import workloads.Starved;
import workloads.Steady;

/** Every Nth allocation of the agent fails, in a real JVM. */
class AllocationFailureTest extends FaultSupport {
    private static final Path LIBRARY = LIBRARIES.resolve("libstarved.so");

    @Test
    void waitsAreRecordedOrCountedAsLost() {
        for (int period : starve("recording", THOROUGH ? 1 : 3)) {
            Profile profile = read(period + ".json");
            long placed = waits(profile);
            long overflow = Profile.sum(
                    profile.list("sites").stream().filter(site -> "overflow".equals(site.string("label"))).toList(),
                    "waits");
            Node recording = profile.recording();
            String where = "every " + period + ": " + Profile.describe(profile.list("sites")) + recording;
            assertTrue(placed <= Starved.WAITS, where);
            assertTrue(overflow == 0 || recording.number("folded_details") > 0, where);
            assertTrue(placed + overflow + recording.number("lost_waits") >= Starved.WAITS, where);
        }
    }

    @Test
    void startingReportingAndStoppingLeaveWholeFilesOrNone() {
        List<Path> reports =
                starve("always", THOROUGH ? 1 : 7).stream().map(period -> dir.resolve(period + ".json")).toList();
        assertFalse(Files.exists(reports.get(0)), "nothing can be written with no memory at all");
        assertEquals(Starved.WAITS, waits(Profile.read(reports.get(reports.size() - 1))));
        reports.stream().filter(Files::exists).forEach(Profile::read);
        assertWholeLines(Child.read(dir.resolve("waits.log")));
        assertEquals(List.of(), names(dir).stream().filter(name -> name.startsWith(".")).toList());
    }

    @Test
    void startUpWorksOrSaysWhyNot() {
        int refused = 0;
        for (int period = 1;; period += THOROUGH ? 1 : 5) {
            Child jvm = launch(List.of("sh", "-c", "\"$@\"; echo status $?", "sh"), "env", "FAIL_EVERY=" + period,
                               Setup.tool("java"), "-agentpath:" + LIBRARY + "=file=locks.json,log=waits.log", "-cp",
                               Setup.WORKLOADS, Steady.class.getName())
                                .finish();
            if (jvm.stdout().equals("status 0\n")) {
                break;
            }
            assertTrue(jvm.stdout().endsWith("status 1\n"), jvm::stdout);
            assertEquals(1, jvm.notices().size(), jvm::stderr);
            assertContains(jvm.stderr(), "memory");
            refused++;
        }
        assertTrue(refused > 1, "allocations failed");
    }

    /** Returns the periods that were tried. */
    private List<Integer> starve(String when, int step) {
        Child jvm = jvm(Starved.class, "" + LIBRARY, "" + step, when).withoutAgent().env("TMPDIR", "" + dir).start();
        List<Integer> periods = new ArrayList<>();
        String line = jvm.awaitLine("");
        for (; !line.startsWith("leaked"); line = jvm.awaitLine("")) {
            assertTrue(line.matches("\\d+ \\d+"), line);
            periods.add(Integer.parseInt(line.split(" ")[0]));
        }
        jvm.finish();
        assertEquals("leaked 0", line);
        assertTrue(periods.size() > 2, "allocations failed");
        return periods;
    }
}
