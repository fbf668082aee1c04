package junit.outputs;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.util.List;
import java.util.stream.IntStream;
import junit.harness.Child;
import junit.harness.DefaultJdkOnly;
import junit.harness.FaultSupport;
import org.junit.jupiter.api.Test;
import workloads.Puppet;
import workloads.Steady;

/** Output to a pipe that is full, and that nobody reads. */
class BlockedOutputTest extends FaultSupport {
    @Test
    void fullStdoutAndStderrCostNoReportOnDisk() throws IOException {
        // More blocked writes come before locks.json than exit could wait a second each for.
        String options = "every=50ms,log=/dev/stdout,file=/dev/stdout,file=/dev/stderr,"
                         + "file=1.txt,file=2.txt,file=3.txt,file=4.txt,file=locks.json";
        RandomAccessFile pipe = fullPipe();
        try (pipe) {
            Child jvm = jvmThrough(List.of(), "exec \"$@\" >pipe 2>&1", Steady.class, options);
            long waits = waits(jvm.awaitProfile(profile -> profile.recording().number("log_dropped") > 0));
            jvm.awaitProfile(profile -> waits(profile) > waits);
            assertEquals("exit", jvm.finish().profile().reason());
        }
    }

    @Test
    @DefaultJdkOnly
    void logWarnsOnceAndResumesWithWholeLines() throws IOException {
        RandomAccessFile pipe = fullPipe();
        try (pipe) {
            Child jvm = jvm(Steady.class).options("log=pipe").watched().start();
            jvm.awaitProfile(profile -> profile.recording().number("log_dropped") > 0);
            awaitPeriods(jvm);
            assertWarnedOnce(jvm, "pipe");

            // Room for a part of the next batch, and then the pipe is full again.
            pipe.readFully(new byte[4096]);
            awaitPeriods(jvm);
            Child reader = process("cat", "pipe");
            reader.await("more than that part", () -> reader.stdout().replace("\0", "").length() > 3 * 4096);
            jvm.finish();
            String log = reader.stdout().replace("\0", "");
            assertWholeLines(log.substring(0, log.lastIndexOf('\n') + 1));
        }
    }

    @Test
    @DefaultJdkOnly
    void stallsThatCannotBeWrittenHoldNothingUp() throws IOException {
        RandomAccessFile pipe = fullPipe();
        try (pipe) {
            Child jvm = jvm(Puppet.class).options("stalls=pipe").watched().start().ask("hang 1");
            jvm.await("a warning", () -> warnings(jvm, "pipe") > 0);
            jvm.ask("release").ask("contend 2").awaitProfile(profile -> waits(profile) == 3);
            assertEquals("exit", jvm.finish().profile().reason());
            assertWarnedOnce(jvm, "pipe");
        }
    }

    @Test
    @DefaultJdkOnly
    void lastReportGoesElsewhereWhenItsPipeIsFull() throws IOException {
        RandomAccessFile pipe = fullPipe();
        try (pipe) {
            Child jvm = jvm(Puppet.class, "contend 1").onlyOptions("file=pipe").env("TMPDIR", "" + dir).run();
            assertWarnedOnce(jvm, "pipe");
            assertContains(Child.read(dir.resolve("jlockprof-" + jvm.pid() + "-pipe")), "Puppet.enter");
        }
    }

    @Test
    void exitGivesUpOnOutputsThatTakeTooLong() {
        // Each pipe is given a second to find a reader.
        List<String> pipes = IntStream.range(0, 16).mapToObj(i -> "pipe" + i).toList();
        launch(List.of("mkfifo"), pipes.toArray()).finish();
        Child jvm = jvm(Puppet.class, "exit 7")
                            .onlyOptions("file=" + String.join(",file=", pipes))
                            .env("TMPDIR", "" + dir)
                            .start()
                            .awaitExit(7);
        assertContains(jvm.stderr(), "taking too long");
        assertEquals("", jvm.stdout());
    }

    /** The pipe keeps its contents for as long as this is open. */
    private RandomAccessFile fullPipe() throws IOException {
        process("mkfifo", "pipe").finish();
        RandomAccessFile pipe = new RandomAccessFile(dir.resolve("pipe").toFile(), "rw");
        process("dd", "if=/dev/zero", "of=pipe", "bs=4096", "count=1024", "oflag=nonblock").awaitExit(1);
        return pipe;
    }
}
