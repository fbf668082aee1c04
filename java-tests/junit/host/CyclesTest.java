package junit.host;

import static junit.harness.Footprint.assertFlat;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import junit.harness.Attach;
import junit.harness.Child;
import junit.harness.CommandSupport;
import junit.harness.Footprint;
import junit.harness.Profile;
import junit.harness.Setup;
import org.junit.jupiter.api.Test;
import workloads.ExitStorm;
import workloads.Puppet;

/** Recordings that follow one another, overlap, or are asked for twice. */
class CyclesTest extends CommandSupport {
    private static final String START = "start,quiet,file=locks.json,log=waits.log";

    /** The JVM keeps a record of each load of an agent, with its path and options. */
    private static final long BYTES_PER_LOAD = 512;

    @Test
    void eachOfManyRecordingsCountsItsOwnWaitsAndLeavesNothing() throws InterruptedException {
        Child jvm = jvm(Puppet.class).withoutAgent().attachable().flags("-Xint").start().ask("ping");
        assertCyclesLeaveNothing(jvm, Setup.repeats(500, 150), cycle -> {
            int count = 1 + cycle % 2;
            Attach.order(jvm, START);
            jvm.ask("contend " + count);
            Attach.order(jvm, "dump");
            assertEquals(count, waits(jvm.profile()));
            // This wait outlives its recording.
            jvm.ask("hang 1");
            Attach.order(jvm, "stop");
            assertEquals("stop", jvm.profile().reason());
            assertEquals(count + 1, waits(jvm.profile()));
            jvm.ask("release");
        });
    }

    @Test
    void recordingsComeAndGoInAStorm() throws InterruptedException {
        Child jvm = jvm(ExitStorm.class, "stay", "0").withoutAgent().attachable().flags("-Xint").start();
        jvm.awaitLine("ready");
        assertCyclesLeaveNothing(jvm, Setup.repeats(200, 100), cycle -> {
            Attach.order(jvm, START);
            Attach.order(jvm, cycle % 2 == 0 ? "dump" : "reset");
            if (cycle % 10 == 0) {
                jvm.await("a look for a holder", () -> {
                    Attach.order(jvm, "dump");
                    return jvm.profile().samplesOn("Lock") > 0;
                });
            }
            Attach.order(jvm, "stop");
            assertTrue(jvm.profile()
                               .list("unfinished")
                               .stream()
                               .filter(wait -> wait.string("method").equals("getStuck"))
                               .count() <= 1);
        });
    }

    private static void assertCyclesLeaveNothing(Child jvm, int cycles, IntConsumer cycle) throws InterruptedException {
        IntStream.range(0, cycles / 5).forEach(cycle);
        Footprint before = atRest(jvm);
        IntStream.range(cycles / 5, cycles).forEach(cycle);
        long slackBytes = (512 << 10) + 4 * cycles * BYTES_PER_LOAD;
        Footprint after = atRest(jvm).settled(jvm, before.mallocBytes() + slackBytes);
        assertFlat("malloc", before.mallocBytes(), after.mallocBytes(), slackBytes);
        assertFlat("JNI global references", before.globalRefs(), after.globalRefs(), 10);
        assertFlat("JNI weak references", before.weakRefs(), after.weakRefs(), 10);
        assertFlat("threads", before.threads(), after.threads(), 4);
        assertFlat("open files", before.files(), after.files(), 4);
        assertEquals(List.of(), jvm.finish().notices());
    }

    private static Footprint atRest(Child jvm) {
        jvm.await("the end of the agent's threads", () -> Footprint.of(jvm).agentThreads() == 0);
        return Footprint.of(jvm);
    }

    /** SIGQUIT and the command reach the agent on different threads, and every=1ms keeps its own thread writing. */
    @Test
    void dumpsDuringDumpsAreWholeAndCountOnce() {
        Child jvm = jvm(Puppet.class).options("quiet,every=1ms").attachable().start().ask("contend 3").ask("hang 2");
        for (int round = 0; round < 5; round++) {
            List<Child> commands = new ArrayList<>();
            for (int i = 0; i < 4; i++) {
                commands.add(command("dump", jvm.pid(), "-o", round + "-" + i + ".json"));
                assertEquals(5, waits(jvm.signal("QUIT").awaitProfile(profile -> waits(profile) >= 5)));
            }
            for (int i = 0; i < commands.size(); i++) {
                commands.get(i).awaitExit(0);
                assertEquals(5, waits(read(round + "-" + i + ".json")));
            }
        }
        // Thread dumps and "done" share stdout, so the JVM is not asked anything more.
        assertEquals(5, waits(jvm.finish().profile()));
        assertEquals(List.of(), jvm.notices());
    }

    @Test
    void namedTwiceWithTheSameOptionsItRecordsOnce() {
        String options = "file=locks.json,log=waits.log";
        Child jvm = jvm(Puppet.class)
                            .onlyOptions(options)
                            .env("JAVA_TOOL_OPTIONS", "-agentpath:" + Setup.LIBRARY + "=" + options)
                            .attachable()
                            .start()
                            .ask("contend 3");
        assertEquals(3, Footprint.of(jvm).agentThreads());
        assertEquals(3, waits(jvm.finish().profile()));
        assertEquals(3, loggedWaits("waits.log"));
        assertEquals(List.of(dir.resolve("locks.json")), jsonReports());
        assertContains(jvm.stderr(), "already recording with these options");
    }

    @Test
    void namedTwiceWithOtherOptionsEachCountsOnce() {
        assertTwoRecordings(Setup.LIBRARY, "file=locks.json,log=waits.log,depth=9");
    }

    /** A copy has its own static variables, so it cannot know of the first. */
    @Test
    void twoCopiesOfTheLibraryEachCountOnce() throws IOException {
        assertTwoRecordings(Files.copy(Setup.LIBRARY, dir.resolve("libcopy.so")), "file=locks.json,log=waits.log");
    }

    private void assertTwoRecordings(Path library, String options) {
        Child jvm = jvm(Puppet.class, "contend 3")
                            .onlyOptions("file=locks.json,log=waits.log")
                            .flags("-agentpath:" + library + "=" + options)
                            .run();
        assertEquals(List.of(3L, 3L), jsonReports().stream().map(file -> waits(Profile.read(file))).toList());
        assertEquals(3, loggedWaits("waits.log"));
        assertEquals(3, loggedWaits("waits." + jvm.pid() + ".log"));
    }

    private List<Path> jsonReports() {
        return list(dir).stream().filter(file -> file.toString().endsWith(".json")).toList();
    }

    private long loggedWaits(String file) {
        return Child.read(dir.resolve(file)).lines().filter(line -> line.contains("Puppet$Lock")).count();
    }
}
