package junit.host;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import junit.harness.Attach;
import junit.harness.Child;
import junit.harness.CommandSupport;
import junit.harness.Launch;
import junit.harness.Node;
import junit.harness.Profile;
import junit.harness.Setup;
import org.junit.jupiter.api.Test;
import workloads.Rival;

/** locks=all beside another profiler that binds Unsafe.park. */
class RivalProfilerTest extends CommandSupport {
    @Test
    void blindSpellIsToldAndEnds() {
        Child jvm = rival().options("locks=all").start().ask("contend");
        long beforeMs = System.currentTimeMillis();
        jvm.ask("start").ask("contend");
        Attach.order(jvm, "dump");
        Node recording = jvm.profile().recording();
        assertEquals(1, parks(jvm.profile()));
        long sinceMs = recording.number("parks_blind_since_unix_ms");
        assertTrue(beforeMs - 5 <= sinceMs && sinceMs <= recording.number("written_unix_ms"), recording::toString);
        assertContains(String.join(" ", jvm.profile().strings("verdict")), "Unsafe.park since");
        assertRivalWorks(jvm);

        Profile profile = jvm.ask("stop").ask("contend").finish().profile();
        assertEquals(2, parks(profile));
        assertEquals(0, profile.recording().number("parks_blind_since_unix_ms"));
        assertTrue(profile.recording().number("parks_blind_ns") >= recording.number("parks_blind_ns"));
        assertContains(String.join(" ", profile.strings("verdict")), "Unsafe.park for");
    }

    @Test
    void hookSurvivesHotSpotsOwnFunctionBeingPutBack() {
        Profile profile = rival().options("locks=all").start().ask("stop").ask("contend").finish().profile();
        assertEquals(1, parks(profile));
        assertEquals(0, profile.recording().number("parks_blind_ns"));
    }

    @Test
    void profilerThatWasFirstKeepsWorking() {
        Child jvm = rival().withoutAgent().start().ask("start");
        Attach.order(jvm, "start,quiet,locks=all,file=locks.json");
        jvm.ask("parks").ask("contend");
        assertRivalWorks(jvm);
        assertEquals(2, parks(jvm.ask("stop").ask("contend").finish().profile()));
    }

    private Launch rival() {
        Launch launch = jvm(Rival.class, Setup.nativeLibrary("rival").toString()).attachable();
        return Setup.JDK >= 24 ? launch.flags("--enable-native-access=ALL-UNNAMED") : launch;
    }

    private static void assertRivalWorks(Child jvm) {
        assertEquals("rival sees parks: true", jvm.tell("parks").awaitLine("rival"));
        jvm.awaitLine("done");
    }

    private static long parks(Profile profile) {
        return profile.site(Rival.class, "enter").waits();
    }
}
