package junit.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** A process that a test started. Every wait here fails the test after a time-out, or if the process dies first. */
public final class Child {
    static final long TIMEOUT_NS = 60_000_000_000L;
    private static final long STALE_MS = 30_000;
    private static final long POLL_NS = 5_000_000;
    private static final Pattern TROUBLE = Pattern.compile(
            "in native method|WARNING: JNI|Warning: .*(JNI|handler)|A fatal error has been|Exception in thread");

    private final Process process;
    private final Path dir;
    private final Path stdout;
    private final Path stderr;
    private final String preamble;
    private int linesConsumed;

    /** The preamble is lines on stdout that tests are not to see. Each hides its first occurrence. */
    Child(ProcessBuilder builder, Path dir, String name, String preamble) {
        this.preamble = preamble;
        this.dir = dir;
        stdout = dir.resolve(name + ".out");
        stderr = dir.resolve(name + ".err");
        builder.redirectOutput(Redirect.appendTo(stdout.toFile())).redirectError(Redirect.appendTo(stderr.toFile()));
        try {
            process = builder.directory(dir.toFile()).start();
            // A JVM that was killed leaves its socket, which another user's with the same pid cannot replace.
            Path socket = Path.of("/tmp/.java_pid" + process.pid());
            if (socket.toFile().lastModified() < System.currentTimeMillis() - STALE_MS) {
                socket.toFile().delete();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public long pid() {
        return process.pid();
    }

    public String stdout() {
        String text = read(stdout);
        for (String line : preamble.lines().toList()) {
            text = text.replaceFirst(Pattern.quote(line + "\n"), "");
        }
        return text;
    }

    public String stderr() {
        return read(stderr);
    }

    /** The agent's lines on stderr. */
    public List<String> notices() {
        return stderr().lines().filter(line -> line.startsWith("jlockprof: ")).toList();
    }

    public Profile profile() {
        return Profile.read(dir.resolve(Launch.JSON));
    }

    public String text() {
        return read(dir.resolve(Launch.TEXT));
    }

    /** Writes a line to stdin, and waits for the answer "done". */
    public Child ask(String command) {
        tell(command).awaitLine("done");
        return this;
    }

    /** Writes a line to stdin. */
    public Child tell(String command) {
        try {
            process.getOutputStream().write((command + "\n").getBytes(UTF_8));
            process.getOutputStream().flush();
        } catch (IOException e) {
            throw new AssertionError("the child takes no input" + output(), e);
        }
        return this;
    }

    /** Returns the next whole line on stdout that starts with the prefix, passing over all others. */
    public String awaitLine(String prefix) {
        await("a line starting with \"" + prefix + "\"", () -> {
            List<String> lines = wholeLines();
            while (linesConsumed < lines.size()) {
                if (lines.get(linesConsumed++).startsWith(prefix)) {
                    return true;
                }
            }
            return false;
        });
        return wholeLines().get(linesConsumed - 1);
    }

    /** Waits until the JSON report exists and satisfies the condition. */
    public Profile awaitProfile(Predicate<Profile> condition) {
        Profile[] seen = new Profile[1];
        await("a matching " + Launch.JSON, () -> {
            seen[0] = Files.exists(dir.resolve(Launch.JSON)) ? profile() : null;
            return seen[0] != null && condition.test(seen[0]);
        });
        return seen[0];
    }

    /** Sends SIGQUIT, and returns the profile that it brings. The JVM must have reached its main method. */
    public Profile dump() {
        try {
            Files.deleteIfExists(dir.resolve(Launch.JSON));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return signal("QUIT").awaitProfile(profile -> profile.reason().equals("dump"));
    }

    public void await(String what, BooleanSupplier condition) {
        long startNs = System.nanoTime();
        while (true) {
            boolean alive = process.isAlive();
            if (condition.getAsBoolean()) {
                return;
            }
            assertTrue(alive, () -> "exit status " + process.exitValue() + " before " + what + output());
            assertTrue(System.nanoTime() - startNs < TIMEOUT_NS, () -> "timed out waiting for " + what + output());
            LockSupport.parkNanos(POLL_NS);
        }
    }

    /** Takes a name such as TERM. */
    public Child signal(String name) {
        assertTrue(process.isAlive(), () -> "the child ended before SIG" + name + output());
        try {
            assertEquals(0, new ProcessBuilder("sh", "-c", "kill -" + name + " " + pid()).start().waitFor());
        } catch (IOException | InterruptedException e) {
            throw new AssertionError(e);
        }
        return this;
    }

    /** Closes stdin, and expects exit status 0. */
    public Child finish() {
        try {
            process.getOutputStream().close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return awaitExit(0);
    }

    /** Expects this exit status, with no JNI warning, crash or uncaught exception on the way. */
    public Child awaitExit(int status) {
        await("its exit", () -> !process.isAlive());
        assertFalse(TROUBLE.matcher(stdout() + stderr()).find(), () -> "the JVM complained" + output());
        assertEquals(status, process.exitValue(), () -> "exit status" + output());
        return this;
    }

    Path file(String name) {
        return dir.resolve(name);
    }

    Path attachSocket() {
        assertTrue(process.isAlive(), () -> "the child has ended" + output());
        return Path.of("/tmp/.java_pid" + pid());
    }

    void kill() {
        process.destroyForcibly();
        while (process.isAlive()) {
            LockSupport.parkNanos(POLL_NS);
        }
    }

    private List<String> wholeLines() {
        String text = stdout();
        return text.substring(0, text.lastIndexOf('\n') + 1).lines().toList();
    }

    String output() {
        return "\n--- stdout\n" + tail(stdout()) + "--- stderr\n" + tail(stderr());
    }

    private static String tail(String text) {
        return text.substring(Math.max(0, text.length() - 3000));
    }

    /** The text of a file, which is empty if there is no such file yet. */
    public static String read(Path file) {
        try {
            return Files.exists(file) ? new String(Files.readAllBytes(file), UTF_8) : "";
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
