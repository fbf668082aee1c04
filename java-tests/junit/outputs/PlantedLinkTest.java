package junit.outputs;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import junit.harness.Child;
import junit.harness.DefaultJdkOnly;
import junit.harness.FaultSupport;
import junit.harness.Profile;
import junit.harness.Setup;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import workloads.Puppet;

/** Links at the names that the agent makes up, and the privacy of what it hands to the command. */
@DefaultJdkOnly
class PlantedLinkTest extends FaultSupport {
    private static final String PRECIOUS = "precious\n";
    private static final int NOBODY = 65_534;

    private Path victim;

    @BeforeEach
    void makeVictim() throws IOException {
        victim = Files.writeString(dir.resolve("victim"), PRECIOUS);
    }

    @AfterEach
    void victimIsUntouched() {
        assertEquals(PRECIOUS, Child.read(victim));
    }

    @Test
    void linkAtALockNameCountsAsAnotherOwner() throws IOException {
        Files.createSymbolicLink(dir.resolve(".locks.json.lock"), victim);
        Files.createSymbolicLink(dir.resolve(".locks.txt.lock"), dir.resolve("absent"));
        Child jvm = jvm(Puppet.class, "contend 1").run();
        assertFalse(Files.exists(dir.resolve("absent")));
        assertFalse(Files.exists(dir.resolve("locks.json")));
        assertEquals(1, waits(read("locks." + jvm.pid() + ".json")));
    }

    @Test
    void linksAtTheReportAndAtALeftOverTemporaryNameAreRemoved() throws IOException {
        Files.createFile(dir.resolve(".locks.json.lock"));
        Path temporary = Files.createSymbolicLink(dir.resolve(".locks.json.0123456789abcdef.tmp"), victim);
        Path report = Files.createSymbolicLink(dir.resolve("locks.json"), victim);
        assertEquals(1, waits(jvm(Puppet.class, "contend 1").run().profile()));
        assertFalse(Files.isSymbolicLink(report) || Files.isSymbolicLink(temporary));
    }

    @ParameterizedTest
    @ValueSource(strings = {"log=waits.log", "stalls=waits.log"})
    void linkAtTheNameOfADivertedLogIsNotFollowed(String option) throws IOException {
        jvm(Puppet.class).onlyOptions(option).start().ask("ping");
        Child jvm =
                jvmThrough(List.of(), "ln -s victim waits.$$.log && exec \"$@\"", Puppet.class, option).ask("hang 1");
        if (option.startsWith("stalls")) {
            jvm.await("a warning", () -> warnings(jvm, ".log") > 0);
        }
        assertWarnedOnce(jvm.ask("release").finish(), ".log");
    }

    @ParameterizedTest
    @ValueSource(strings = {"ln -s victim", "mkfifo"})
    void reportOfLastResortReplacesWhatIsAtItsNameAndIsPrivate(String plant) throws IOException {
        Path out = folder("out");
        String script = "umask 0 && " + plant + " jlockprof-$$-locks.json && exec \"$@\"";
        Child jvm = jvmThrough(List.of(), script, Puppet.class, "file=out/locks.json").ask("contend 1");
        Files.move(out, dir.resolve("gone"));
        Path spare = dir.resolve("jlockprof-" + jvm.finish().pid() + "-locks.json");
        assertTrue(Files.isRegularFile(spare, LinkOption.NOFOLLOW_LINKS));
        assertEquals(1, waits(Profile.read(spare)));
        assertEquals("rw-------", permissions(spare));
    }

    @Test
    void logFollowsOnlyALinkOfItsOwnUser() throws IOException {
        assumeTrue(Files.getAttribute(dir, "unix:uid").equals(0), "only root can give a link to another user");
        Path log = Files.createSymbolicLink(dir.resolve("waits.log"), dir.resolve("real.log"));
        Child jvm = jvm(Puppet.class).options("log=waits.log").start().ask("contend 1");
        jvm.await("a logged wait", () -> logged(dir.resolve("real.log")) == 1);
        Path foreign = Files.createSymbolicLink(dir.resolve("foreign"), victim);
        Files.setAttribute(foreign, "unix:uid", NOBODY, LinkOption.NOFOLLOW_LINKS);
        Files.move(foreign, log, StandardCopyOption.ATOMIC_MOVE);
        assertWarnedOnce(jvm.ask("contend 1").finish(), "waits.log");
    }

    @Test
    void exchangeIsPrivateWhateverTheUmask() throws IOException {
        Child jvm = jvmThrough(List.of(), "umask 0 && exec \"$@\"", Puppet.class, "file=locks.json").ask("ping");
        List<?> open = List.of("sh", "-c", "umask 0 && exec \"$@\"", "sh", Setup.COMMAND);
        Child attach = awaitRecording(launch(open, "attach", jvm.pid(), "-d", "0", "-o", ATTACHED));
        Path folder = exchangeFolder(attach);
        jvm.await("progress", () -> Files.exists(folder.resolve("progress")));
        // Stopped, or it would remove the folder as soon as the JVM has gone.
        attach.signal("STOP");
        jvm.finish();
        assertEquals("rwx------", permissions(folder));
        assertTrue(names(folder).containsAll(List.of("profile.json", "reports")), names(folder)::toString);
        for (Path file : list(folder)) {
            assertTrue(file.endsWith("lease") ? Files.size(file) == 0 : permissions(file).equals("rw-------"),
                       "" + file);
        }
        attach.signal("CONT").awaitExit(0);
    }

    @Test
    void linkInPlaceOfTheExchangeFolderIsNotFollowed() throws IOException {
        Path other = folder("other");
        Files.writeString(other.resolve("reply"), PRECIOUS);
        Path link = Files.createSymbolicLink(dir.resolve("exchange"), other);
        awaitNoAgentThreads(jvm(Puppet.class).onlyOptions("exchange=" + link).start().ask("ping"));
        assertEquals(List.of("reply"), names(other));
        assertEquals(PRECIOUS, Child.read(other.resolve("reply")));
    }

    private static String permissions(Path file) throws IOException {
        return PosixFilePermissions.toString(Files.getPosixFilePermissions(file));
    }
}
