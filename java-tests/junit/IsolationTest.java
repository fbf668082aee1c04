package junit;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import junit.harness.Child;
import junit.harness.DefaultJdkOnly;
import junit.harness.Profile;
import junit.harness.Setup;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import workloads.Puppet;

/** JVMs of another user, and in namespaces of their own. */
class IsolationTest extends CommandSupport {
    private static final String NOBODY = "65534";
    private static final List<String> AS_NOBODY =
            List.of("setpriv", "--reuid=" + NOBODY, "--regid=" + NOBODY, "--clear-groups");
    private static final List<String> UNSHARE = List.of("unshare", "--mount", "--pid", "--fork", "--kill-child");

    private static final Path CONTAINER = Setup.ROOT.resolve("java-tests/workloads/container.sh");

    @BeforeEach
    void assumeRoot() {
        assumeTrue(System.getProperty("user.name").equals("root"), "other users and namespaces need root");
        assumeInstalled("setpriv", "util-linux");
    }

    @Test
    void containerIsAttachedToTwice() {
        attachTwice(container("/tmp", List.of()));
    }

    @Test
    void containerOfAnotherUser() {
        assumeMayInspectOthers();
        attachTwice(container("/tmp", AS_NOBODY));
    }

    @Test
    @DefaultJdkOnly
    void linkAtTmpIsFollowedInsideTheContainer() {
        String[] kernel = System.getProperty("os.version").split("\\D");
        assumeTrue(Integer.parseInt(kernel[0]) * 1000 + Integer.parseInt(kernel[1]) >= 5006, "openat2 needs Linux 5.6");
        attachTwice(container("/container-scratch", List.of()));
    }

    @Test
    @DefaultJdkOnly
    void rootAttachesToAnotherUsersJvm(@TempDir Path open) throws IOException {
        assumeMayInspectOthers();
        assumeTrue(succeeds(AS_NOBODY, "sh", "-c", "test -x \"$0\"", Setup.tool("java")), "only root can run this JDK");
        publish(Setup.WORKLOADS, open);
        Child jvm = launch(AS_NOBODY, "env", "-C", open, Setup.tool("java"), "-cp", "workloads", "workloads.Puppet");
        Child attach = attach(jvm.ask("ping").pid());
        jvm.ask("contend 2");
        assertEquals(2, waits(interrupt(attach)));
        assertEquals("root", Files.getOwner(dir.resolve(ATTACHED)).getName());
        jvm.finish();
    }

    @Test
    @DefaultJdkOnly
    void anotherUserIsToldToBeRoot(@TempDir Path open) {
        assumeTrue(succeeds(AS_NOBODY, "true"), "this root may not become another user");
        publish(Setup.COMMAND, open);
        Child jvm = plainJvm();
        assertRefused(launch(AS_NOBODY, open.resolve("jlockprof"), "attach", jvm.pid()),
                      "as its user (uid 0) or as root");
        jvm.ask("ping").finish();
    }

    /** By the second time, the copy of the library that the JVM loaded has gone. */
    private void attachTwice(Child container) {
        long pid = ProcessHandle.of(container.pid()).orElseThrow().children().findAny().orElseThrow().pid();
        Path root = Path.of("/proc/" + pid + "/root");
        assumeTrue(!Files.exists(Path.of(root + Setup.LIBRARY.toString())), "the library is in a system folder");
        for (int count = 2; count <= 3; count++) {
            Child attach = attach(pid);
            container.ask("contend " + count);
            Profile profile = interrupt(attach);
            assertEquals(count, waits(profile));
            assertEquals(1, profile.recording().number("pid"));
        }
        Path temp = root.resolve(Files.isSymbolicLink(root.resolve("tmp")) ? "container-scratch" : "tmp");
        container.await("a clean /tmp",
                        () -> list(temp).stream().noneMatch(file -> file.toString().contains("jlockprof")));
        assertEquals(1, Child.read(root.resolveSibling("maps"))
                                .lines()
                                .filter(line -> line.contains("libjlockprof.so") && line.contains(" r-xp "))
                                .count());
        assertEquals(List.of(), container.finish().notices());
    }

    private Child container(String temp, List<String> user) {
        assumeTrue(succeeds(UNSHARE, "--mount-proc", "true"), "this root may not make namespaces");
        List<Object> words = new ArrayList<>(List.of(CONTAINER, Setup.JAVA_HOME, Setup.WORKLOADS, temp));
        words.addAll(user);
        return launch(UNSHARE, words.toArray()).ask("ping");
    }

    /** Root in a default Docker container may not. */
    private void assumeMayInspectOthers() {
        String capabilities = Child.read(Path.of("/proc/self/status")).replaceAll("(?s).*CapEff:\\s*(\\w+).*", "$1");
        int sysPtrace = 19;
        assumeTrue((Long.parseUnsignedLong(capabilities, 16) >> sysPtrace & 1) == 1, "this root lacks CAP_SYS_PTRACE");
        assumeTrue(succeeds(AS_NOBODY, "true"), "this root may not become another user");
    }

    private void publish(Path file, Path folder) {
        launch(List.of("cp", "-r"), file, folder).awaitExit(0);
        launch(List.of("chmod", "-R", "a+rX"), folder).awaitExit(0);
    }

    private boolean succeeds(List<String> first, String... rest) {
        List<String> words = new ArrayList<>(List.of("sh", "-c", "\"$@\"; echo status $?", "sh"));
        words.addAll(first);
        return launch(words, (Object[])rest).awaitLine("status").equals("status 0");
    }
}
