package junit.harness;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import workloads.Puppet;

/** What the tests of the commands for a running JVM share. */
public abstract class CommandSupport extends JvmTest {
    protected static final String ATTACHED = "attached.json";
    /** Where the workloads that are written in C are built. */
    protected static final Path NATIVE = Setup.WORKLOADS.getParent();

    /** A JVM without the agent, which has reached its main method. */
    protected final Child plainJvm(String... flags) {
        return jvm(Puppet.class).withoutAgent().flags(flags).start().ask("ping");
    }

    protected final Child profiledJvm() {
        return jvm(Puppet.class).start().ask("ping");
    }

    /** Starts the command with an empty environment, so that it can find no JDK tools. */
    protected final Child command(Object... args) {
        return launch(List.of("env", "-i", "PATH=" + dir, Setup.COMMAND), args);
    }

    protected final Child launch(List<?> first, Object... rest) {
        return process(Stream.concat(first.stream(), Stream.of(rest)).map(String::valueOf).toArray(String[] ::new));
    }

    protected final boolean succeeds(List<String> first, String... rest) {
        List<String> words = new ArrayList<>(List.of("sh", "-c", "\"$@\"; echo status $?", "sh"));
        words.addAll(first);
        return launch(words, (Object[])rest).awaitLine("status").equals("status 0");
    }

    /** Returns an attach that is recording, and goes on until {@link #interrupt}. */
    protected final Child attach(long pid) {
        return awaitRecording(command("attach", pid, "-d", "0", "-o", ATTACHED));
    }

    protected static Child awaitRecording(Child command) {
        command.await("the recording", () -> command.stderr().contains("recording JVM"));
        return command;
    }

    protected final Profile interrupt(Child attach) {
        attach.signal("INT").awaitExit(0);
        return read(ATTACHED);
    }

    protected final Profile read(String file) {
        return Profile.read(dir.resolve(file));
    }

    protected final Profile dump(Child jvm) {
        command("dump", jvm.pid(), "-o", "dumped.json").awaitExit(0);
        return read("dumped.json");
    }

    protected final void awaitDump(Child jvm, Predicate<Profile> condition) {
        jvm.await("a matching dump", () -> condition.test(dump(jvm)));
    }

    protected static long waits(Profile profile) {
        return Profile.sum(profile.sitesOn("Lock"), "waits");
    }

    protected static void assertContains(String text, String part) {
        assertTrue(text.contains(part), () -> "no \"" + part + "\" in:\n" + text);
    }

    /** Expects exit status 2, and one line that explains it. */
    protected static void assertRefused(Child command, String message) {
        command.awaitExit(2);
        assertEquals(1, command.stderr().lines().count(), command::stderr);
        assertContains(command.stderr(), message);
        assertEquals("", command.stdout());
    }

    /** Asks by a thread dump, since JDK 8 does not give its threads' names to the kernel. */
    protected static boolean hasAgentThreads(Child jvm) {
        int start = jvm.stdout().length();
        jvm.signal("QUIT").await("a thread dump", () -> jvm.stdout().indexOf("JNI global ref", start) >= 0);
        return jvm.stdout().indexOf("\"jlockprof ", start) >= 0;
    }

    protected static void awaitNoAgentThreads(Child jvm) {
        jvm.await("the end of the agent's threads", () -> !hasAgentThreads(jvm));
    }

    /** The folder that an attach shares with its JVM, known by the lease that it holds open. */
    protected static Path exchangeFolder(Child attach) {
        return openFiles(attach).stream().filter(file -> file.endsWith("lease")).findAny().orElseThrow().getParent();
    }

    protected static List<Path> openFiles(Child child) {
        return list(Path.of("/proc/" + child.pid() + "/fd")).stream().flatMap(CommandSupport::target).toList();
    }

    private static Stream<Path> target(Path descriptor) {
        try {
            return Stream.of(Files.readSymbolicLink(descriptor));
        } catch (IOException closedMeanwhile) {
            return Stream.empty();
        }
    }

    protected static List<Path> list(Path folder) {
        try (Stream<Path> files = Files.list(folder)) {
            return files.toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
