package junit.command;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import junit.harness.Child;
import junit.harness.CommandSupport;
import junit.harness.DefaultJdkOnly;
import junit.harness.Profile;
import junit.harness.Setup;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** JVMs of another user, and in namespaces of their own. */
class IsolationTest extends CommandSupport {
    private static final String NOBODY = "65534";
    private static final List<String> AS_NOBODY =
            List.of("setpriv", "--reuid=" + NOBODY, "--regid=" + NOBODY, "--clear-groups");
    /** As a service that may listen on port 80 runs. Its own user can then see neither its map nor its root. */
    private static final List<String> CAPABLE_NOBODY =
            Stream.concat(AS_NOBODY.stream(),
                          Stream.of("--inh-caps=+net_bind_service", "--ambient-caps=+net_bind_service"))
                    .toList();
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
        publish(Setup.WORKLOADS, open);
        Child jvm = launch(AS_NOBODY, "env", "-C", open, javaForAnyone(), "-cp", "workloads", "workloads.Puppet");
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

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void rootWithoutPtrace(boolean jvmHasCapabilities, @TempDir Path open) throws IOException {
        List<String> root = List.of("setpriv", "--bounding-set=-sys_ptrace", "--inh-caps=-sys_ptrace");
        assumeTrue(succeeds(root, "true"), "this root may not give up capabilities");
        assertAllCommandsWork(root, jvmHasCapabilities ? CAPABLE_NOBODY : AS_NOBODY, open);
    }

    @Test
    void ownUserOfAJvmWithCapabilities(@TempDir Path open) throws IOException {
        assertAllCommandsWork(AS_NOBODY, CAPABLE_NOBODY, open);
    }

    /** With its root closed to us, there is no way to its trigger file, and a signal would print its threads. */
    @Test
    @DefaultJdkOnly
    void closedJvmWithItsOwnTmpIsLeftAlone(@TempDir Path open) {
        assumeTrue(succeeds(CAPABLE_NOBODY, "true"), "this root may not pass on capabilities");
        publish(Setup.COMMAND, open);
        Child container = container("/tmp", CAPABLE_NOBODY);
        assertRefused(launch(AS_NOBODY, open.resolve("jlockprof"), "attach", jvmOf(container)), "a /tmp of its own");
        assertEquals("done\n", container.finish().stdout());
    }

    @ParameterizedTest
    @ValueSource(strings = {"/var/tmp", "/work"})
    void noexecTmpIsAvoided(String folder) {
        Child container = container("/tmp", List.of(), "NOEXEC=/tmp", "FOLDERS=" + folder);
        long pid = jvmOf(container);
        Child attach = attach(pid);
        container.ask("contend 2");
        assertContains(command("attach").awaitExit(0).stdout(), pid + "  root        workloads.Puppet  (agent loaded)");
        assertContains(command("dump", pid).awaitExit(0).stdout(), "Puppet.enter");
        assertRefused(command("reset", pid), "only \"jlockprof attach\" is recording");
        assertContains(command("stop", pid).awaitExit(0).stdout(), "Puppet.enter");
        attach.awaitExit(0);
        assertContains(Child.read(Path.of("/proc/" + pid + "/maps")), folder + "/.jlockprof-");
        assertEquals(List.of(), list(Path.of("/proc/" + pid + "/root" + folder)));
        attachTwice(container);
    }

    @Test
    @DefaultJdkOnly
    void attachWorksAfterALoadFailedOnNoexec() throws IOException {
        Child container = container("/tmp", List.of(), "NOEXEC=/tmp /work");
        long pid = jvmOf(container);
        Path root = Path.of("/proc/" + pid + "/root");
        assertRefused(command("attach", pid), "/tmp: mounted noexec, /var/tmp: No such file");
        Files.copy(Setup.LIBRARY, root.resolve("tmp/libjlockprof.so"));
        Child jcmd = launch(List.of(Setup.tool("jcmd")), pid, "JVMTI.agent_load", "/tmp/libjlockprof.so");
        assertContains(jcmd.awaitExit(0).stdout(), "failed to map segment");
        Files.delete(root.resolve("tmp/libjlockprof.so"));
        assertRefused(command("dump", pid), "is not being profiled");
        Files.createDirectories(root.resolve("var/tmp"));
        attachTwice(container);
    }

    @Test
    @DefaultJdkOnly
    void muslFindsTheSameAgentAgain() throws IOException {
        assumeInstalled("musl-gcc", "musl-tools");
        assumeTrue(succeeds(UNSHARE, "true"), "this root may not make namespaces");
        Path source = Setup.ROOT.resolve("java-tests/workloads/musl_jvm.c");
        Path bin = Files.createDirectory(dir.resolve("bin"));
        launch(List.of("musl-gcc", source), "-o", "libjvm.so").awaitExit(0);
        launch(List.of("musl-gcc", source), "-DAGENT", "-shared", "-fPIC", "-Wl,-soname,libjlockprof.so", "-o",
               bin.resolve("libjlockprof.so"))
                .awaitExit(0);
        launch(List.of("cp"), Setup.COMMAND, bin).awaitExit(0);
        Child container =
                launch(UNSHARE, "sh", "-ec", "mount -t tmpfs none bin; mount -t tmpfs none /tmp; exec ./libjvm.so");
        container.awaitLine("listening");
        long pid = jvmOf(container);
        List<Path> command = List.of(bin.resolve("jlockprof"));
        int requests = 0;
        for (String subcommand : List.of("attach", "attach", "dump", "reset", "stop")) {
            assertRefused(launch(command, subcommand, pid), "request " + ++requests);
        }
        List<Path> kept = list(Path.of("/proc/" + pid + "/root/tmp")).stream().filter(Files::isDirectory).toList();
        assertEquals(1, kept.size(), kept::toString);
        Files.delete(kept.get(0).resolve("libjlockprof.so"));
        assertRefused(launch(command, "dump", pid), "cannot find its agent again");
        assertRefused(launch(command, "attach", pid), "request 1");
        assertRefused(launch(command, "stop", pid), "request 2");
        container.finish();
    }

    /** First against a JVM with no agent, then against one that has it from the start. */
    private void assertAllCommandsWork(List<String> caller, List<String> owner, Path open) throws IOException {
        assumeTrue(succeeds(owner, "true"), "this root may not become another user, with those capabilities");
        for (Path file : List.of(Setup.WORKLOADS, Setup.COMMAND, Setup.LIBRARY)) {
            publish(file, open);
        }
        Files.setAttribute(open, "unix:mode", 0777);
        List<Object> java = new ArrayList<>(owner);
        java.addAll(List.of("env", "-C", open, javaForAnyone(), "-XX:-UsePerfData", "-cp", "workloads"));
        List<Object> command = new ArrayList<>(caller);
        command.add(open.resolve("jlockprof"));

        Child plain = launch(java, "workloads.Puppet").ask("ping");
        assertContains(launch(command, "attach").awaitExit(0).stdout(), " " + plain.pid() + "  ");
        assertRefused(launch(command, "dump", plain.pid()), "is not being profiled");
        Path json = open.resolve(ATTACHED);
        for (int count = 2; count <= 3; count++) {
            Child attach = awaitRecording(launch(command, "attach", plain.pid(), "-d", "0", "-o", json));
            plain.ask("contend " + count);
            attach.signal("INT").awaitExit(0);
            assertEquals(count, waits(Profile.read(json)));
        }
        assertEquals(List.of("done"), plain.finish().stdout().lines().distinct().toList());

        Child profiled =
                launch(java, "-agentpath:./libjlockprof.so=file=locks.txt", "workloads.Puppet").ask("contend 2");
        launch(command, "dump", profiled.pid(), "-o", json).awaitExit(0);
        assertEquals(2, waits(Profile.read(json)));
        launch(command, "reset", profiled.pid()).awaitExit(0);
        profiled.ask("contend 1");
        launch(command, "stop", profiled.pid(), "-o", json).awaitExit(0);
        assertEquals(1, waits(Profile.read(json)));
        profiled.finish();
    }

    private String javaForAnyone() {
        assumeTrue(succeeds(AS_NOBODY, "sh", "-c", "test -x \"$0\"", Setup.tool("java")), "only root can run this JDK");
        return Setup.tool("java");
    }

    private static long jvmOf(Child container) {
        return ProcessHandle.of(container.pid()).orElseThrow().children().findAny().orElseThrow().pid();
    }

    /** By the second time, the copy of the library that the JVM loaded has gone. */
    private void attachTwice(Child container) {
        long pid = jvmOf(container);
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

    private Child container(String temp, List<String> user, String... variables) {
        assumeTrue(succeeds(UNSHARE, "--mount-proc", "true"), "this root may not make namespaces");
        List<Object> words = new ArrayList<>(List.of("env"));
        words.addAll(List.of(variables));
        words.addAll(List.of(CONTAINER, Setup.JAVA_HOME, Setup.WORKLOADS, temp));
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
}
