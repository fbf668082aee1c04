package junit.outputs;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.stream.Stream;
import junit.harness.Child;
import junit.harness.DefaultJdkOnly;
import junit.harness.FaultSupport;
import junit.harness.Profile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import workloads.Puppet;

/** A disk that fills, a folder that goes, and a log that is rotated. */
@DefaultJdkOnly
class DiskTest extends FaultSupport {
    private static final int DISK_BYTES = 1 << 20;
    /** The threshold keeps the JVM's own brief waits out of the log. */
    private static final String OPTIONS = "threshold=50,every=20ms,file=out/locks.json,log=out/waits.log";
    private static final List<String> UNSHARE = List.of("unshare", "--map-root-user", "--mount");
    private static final String MOUNT = "mount -t tmpfs -o size=1m,nr_inodes=32 tmpfs out";

    private interface Step {
        void run() throws IOException;
    }

    @Test
    void fullDisk() throws IOException {
        Child jvm = onSmallDisk("true");
        Path out = seenBy(jvm);
        outage(jvm, out, 65_536, () -> fill(jvm, out), () -> Files.delete(out.resolve("filler")));
    }

    @Test
    void fileSizeLimit() throws IOException {
        assumeInstalled("prlimit", "util-linux");
        Path out = folder("out");
        Child jvm = jvm(Puppet.class).onlyOptions(OPTIONS).start();
        // The limit holds for stderr too: it leaves room for the warnings, and none for a report with a site.
        outage(jvm, out, 2048, () -> limitFiles(jvm, "2048"), () -> limitFiles(jvm, "unlimited"));
    }

    @Test
    void diskThatIsFullAtStartUpDoesNotStopTheJvm() throws IOException {
        Child jvm = onSmallDisk("for i in $(seq 31); do touch out/$i; done").ask("contend 1 60");
        jvm.await("a warning", () -> warnings(jvm, "locks.json") > 0);
        assertWarnedOnce(jvm, "locks.json");
        Path out = seenBy(jvm);
        for (Path file : list(out)) {
            if (file.getFileName().toString().matches("\\d+")) {
                Files.delete(file);
            }
        }
        awaitWaits(jvm, out.resolve("locks.json"), 1);
        jvm.await("a claim", () -> Files.exists(out.resolve(".locks.json.lock")));
        jvm.finish();
    }

    @Test
    void lastReportGoesElsewhereWhenTheDiskIsFull() throws IOException {
        Child jvm = onSmallDisk("true").ask("contend 2 60");
        fill(jvm, seenBy(jvm));
        jvm.finish();
        assertEquals(2, waits(read("jlockprof-" + jvm.pid() + "-locks.json")));
    }

    @Test
    void writingResumesWhenTheFolderIsBack() throws IOException {
        Path out = folder("out");
        Child jvm = jvm(Puppet.class).options("every=20ms,file=out/own.json,log=out/waits.log").start();
        jvm.ask("contend 1").await("a logged wait", () -> logged(out.resolve("waits.log")) == 1);
        // In one step, since the agent would put files back into a folder that is being emptied.
        Files.move(out, dir.resolve("gone"));
        jvm.ask("contend 2").awaitProfile(profile -> profile.recording().number("log_dropped") >= 2);
        awaitPeriods(jvm);
        assertWarnedOnce(jvm, "own.json");
        assertWarnedOnce(jvm, "waits.log");

        folder("out");
        awaitWaits(jvm.ask("contend 4"), out.resolve("own.json"), 7);
        jvm.await("logged waits", () -> logged(out.resolve("waits.log")) >= 4);
        jvm.await("new claims", () -> names(out).containsAll(List.of(".own.json.lock", ".waits.log.lock")));
        jvm.finish();
    }

    @Test
    void stallsAreCountedWhileTheirFolderIsGoneAndWrittenWhenItIsBack() throws IOException {
        Path out = folder("out");
        Child jvm = jvm(Puppet.class).options("stalls=out/stalls.log").watched().start().ask("ping");
        Files.move(out, dir.resolve("gone"));
        jvm.ask("hang 1").awaitProfile(profile -> profile.recording().number("stalls_dropped") > 0);
        assertWarnedOnce(jvm, "stalls.log");
        folder("out");
        jvm.ask("release").await("the stall", () -> Child.read(out.resolve("stalls.log")).contains("Puppet.hang("));
        assertContains(jvm.finish().text(), "The stall log dropped");
    }

    @ParameterizedTest
    @ValueSource(strings = {"mv waits.log old.log", "cp waits.log old.log && : >waits.log"})
    void rotatedLogGoesOnUnderItsName(String rotation) {
        Path log = dir.resolve("waits.log");
        Child jvm = jvm(Puppet.class).options("log=waits.log").start().ask("contend 2");
        jvm.await("logged waits", () -> logged(log) == 2);
        process("sh", "-c", rotation).finish();
        jvm.ask("contend 3").finish();
        assertEquals(List.of(2L, 3L), List.of(logged(dir.resolve("old.log")), logged(log)));
        assertWholeLines(Child.read(log));
        assertEquals(0, warnings(jvm, "waits.log"));
    }

    /** The log is padded to just short of logLimit, so that the first line to fail is written in part. */
    private void outage(Child jvm, Path out, int logLimit, Step begin, Step end) throws IOException {
        Path report = out.resolve("locks.json");
        Path log = out.resolve("waits.log");
        jvm.ask("contend 1 60").await("a logged wait", () -> logged(log) == 1);
        awaitWaits(jvm, report, 1);
        Files.writeString(log, "#".repeat(logLimit - 11) + "\n");

        begin.run();
        jvm.await("a warning", () -> warnings(jvm, "locks.json") > 0);
        jvm.ask("contend 2 60").await("a warning", () -> warnings(jvm, "waits.log") > 0);
        jvm.ask("contend 2 300");
        assertEquals(1, waits(Profile.read(report)));
        assertWarnedOnce(jvm, "locks.json");
        assertWarnedOnce(jvm, "waits.log");

        end.run();
        jvm.ask("contend 1 60").await("every wait to be logged or counted", () -> {
            Profile profile = Profile.read(report);
            long dropped = profile.recording().number("log_dropped");
            return waits(profile) == 6 && dropped > 0 && logged(log) > 0 && logged(log) + dropped >= 5;
        });
        assertWholeLines(Child.read(log).lines().skip(1).findFirst().orElseThrow() + "\n");
        jvm.finish();
    }

    private Child onSmallDisk(String preparation) throws IOException {
        assumeInstalled("unshare", "util-linux");
        folder("out");
        Child probe =
                launch(List.of("sh", "-c", "\"$@\" && echo mounted; true", "sh"), "unshare", "-rm", "sh", "-c", MOUNT);
        assumeTrue(probe.finish().stdout().contains("mounted"),
                   () -> "cannot mount a tmpfs: " + probe.stderr().strip());
        return jvmThrough(UNSHARE, MOUNT + " && " + preparation + " && exec \"$@\"", Puppet.class, OPTIONS).ask("ping");
    }

    private Path seenBy(Child jvm) {
        return Path.of("/proc/" + jvm.pid() + "/root" + dir, "out");
    }

    /** Until these files hold every page, because a report that is being replaced gives its pages back. */
    private void fill(Child jvm, Path out) {
        long page = Long.parseLong(process("getconf", "PAGESIZE").finish().stdout().strip());
        jvm.await("a full disk", () -> {
            try {
                Files.write(out.resolve("filler"), new byte[DISK_BYTES], StandardOpenOption.CREATE,
                            StandardOpenOption.APPEND);
                return false;
            } catch (IOException full) {
                return Stream.of("filler", "locks.json", "waits.log")
                               .mapToLong(name
                                          -> Math.floorDiv(out.resolve(name).toFile().length() + page - 1, page) * page)
                               .sum() == DISK_BYTES;
            }
        });
    }

    private void limitFiles(Child jvm, String bytes) {
        process("prlimit", "--pid", "" + jvm.pid(), "--fsize=" + bytes + ":").finish();
    }
}
