package junit;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.List;
import junit.harness.Child;
import junit.harness.JvmTest;
import junit.harness.Launch;
import junit.harness.Node;
import junit.harness.Profile;
import junit.harness.Setup;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import workloads.Abandoned;
import workloads.Holding;

/** JVMs in which the usual way to find an owner is missing or dangerous. */
class HardOwnersTest extends JvmTest {
    private static final String BASE_ONLY = "--limit-modules=java.base";
    /** Where GetObjectMonitorUsage can crash the JVM, so that there is nothing to fall back on. */
    private static final boolean NO_FALLBACK = Setup.JDK > 11 && Setup.JDK < 21;

    @Test
    void withoutTheManagementModule() {
        assumeJdk(9, "modules");
        assertFallsBackOrSays(jvm(Holding.class).flags(BASE_ONLY), "no_management", "java.management");
    }

    @Test
    void underASecurityManagerThatDeniesManagement() {
        assumeTrue(Setup.JDK < 24, "there is no security manager from JDK 24 on");
        Launch launch = jvm(Holding.class, "deny");
        if (Setup.JDK >= 12) {
            launch.flags("-Djava.security.manager=allow");
        }
        assertFallsBackOrSays(launch, "denied", "security manager");
    }

    @Test
    void virtualOwnerIsNamedOrSaidToBeMissing() {
        assumeJdk(21, "virtual threads");
        Child child = jvm(Holding.class, "virtual").watched().start();
        child.awaitProfile(seen -> looks(seen, "Virtual") >= 3 && seen.samplesOn("Native") >= 1);
        Profile profile = child.finish().profile();
        assertEquals("main", profile.chainOn("Native").get(0).string("thread"));
        if (profile.samplesOn("Virtual") > 0) {
            Node holder = profile.chainOn("Virtual").get(0);
            assertEquals("virtual-*", holder.string("thread"));
            assertEquals("inBlock", holder.lockMethod());
        } else {
            assertTrue(profile.recording().number("virtual_owner_samples") > 0, profile.recording()::toString);
            assertNote(profile, "virtual");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void monitorLeftLockedByAnExitedThreadCrashesNothing(boolean management) {
        Launch launch = jvm(Abandoned.class, Setup.ABANDONED_LIBRARY.toString()).watched();
        if (!management) {
            assumeJdk(9, "modules");
            launch.flags(BASE_ONLY);
        }
        Child child = launch.start();
        child.awaitLine("ready");
        child.awaitProfile(seen
                           -> Profile.sum(seen.sitesOn("Lock"), "discarded_samples") >= 5 ||
                                      !seen.recording().string("holders").equals("on"));
        Profile profile = child.finish().profile();
        assertEquals(!management && NO_FALLBACK ? "no_management" : "on", profile.recording().string("holders"));
        assertEquals(1, profile.site(Abandoned.class, "enter").waits());
        assertEquals(List.of(), profile.list("deadlocks"));
    }

    private static void assertFallsBackOrSays(Launch launch, String status, String note) {
        Child child = launch.watched().start();
        child.awaitLine("ready");
        child.awaitProfile(seen -> seen.samplesOn("Native") >= 2 || !seen.recording().string("holders").equals("on"));
        Profile profile = child.finish().profile();
        assertEquals(1, profile.site(Holding.class, "enter").waits());
        assertEquals(NO_FALLBACK ? status : "on", profile.recording().string("holders"));
        if (NO_FALLBACK) {
            assertEquals(0, profile.samplesOn("Native"));
            assertNote(profile, note);
        } else {
            assertEquals("main", profile.chainOn("Native").get(0).string("thread"));
        }
    }

    private static long looks(Profile profile, String monitor) {
        return profile.samplesOn(monitor) + Profile.sum(profile.sitesOn(monitor), "discarded_samples");
    }

    private static void assertNote(Profile profile, String words) {
        List<String> notes = profile.strings("notes");
        assertTrue(notes.stream().anyMatch(note -> note.contains(words)), notes::toString);
    }
}
