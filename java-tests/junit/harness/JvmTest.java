package junit.harness;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Gives each test a folder, which is kept if the test fails, and ends the processes that the test leaves behind. */
public abstract class JvmTest {
    /** The working folder of this test's children. */
    protected Path dir;

    private final List<Child> children = new ArrayList<>();

    @RegisterExtension final AfterEachCallback cleanUp = test -> cleanUp(test.getExecutionException().orElse(null));

    @BeforeEach
    final void makeFolder(TestInfo test) throws IOException {
        String name = getClass().getSimpleName() + "." + test.getTestMethod().orElseThrow().getName() + "-";
        dir = Files.createTempDirectory(Files.createDirectories(Setup.SCRATCH), name).toRealPath();
    }

    protected final Launch jvm(Class<?> workload, String... args) {
        return new Launch(this, Setup.WORKLOADS.toString(), workload.getName(), args);
    }

    protected final Launch shop(String... args) {
        assumeJdk(11, "Tomcat 10.1");
        return new Launch(this, Setup.DEMO_CLASS_PATH, "com.acme.shop.Shop", args);
    }

    /** Without C2, whose work would be most of the load and most of the changes in the JVM's own memory. */
    protected final Launch redeployer() {
        assumeJdk(11, "Tomcat 10.1");
        return new Launch(this, Setup.REDEPLOYER_CLASS_PATH, "server.Redeployer", Setup.WEB_APPLICATION.toString())
                .attachable()
                .flags("-XX:TieredStopAtLevel=1", "-XX:SoftRefLRUPolicyMSPerMB=0");
    }

    /** The flags for a collector such as "G1". Skips the test if this JDK was built without it. */
    protected final String[] collector(String name) {
        String[] flags = {"-XX:+UnlockExperimentalVMOptions", "-XX:+Use" + name + "GC"};
        Child java = process(Setup.tool("java"), flags[0], flags[1], "-Xmx256m", "-version");
        java.await("its answer",
                   ()
                           -> java.stderr().matches("(?s).*(version \"|Could not create).*") ||
                                      java.stdout().contains("not supported"));
        assumeTrue(java.stderr().contains("version \""), "this JDK has no " + name + " collector");
        return flags;
    }

    /** Starts a program other than a profiled JVM. */
    protected final Child process(String... command) {
        return start(new ProcessBuilder(command), "");
    }

    /** Starts the jlockprof command. */
    protected final Child jlockprof(String... args) {
        return process(Stream.concat(Stream.of(Setup.COMMAND.toString()), Stream.of(args)).toArray(String[] ::new));
    }

    /** Skips the test unless the program is on the PATH. */
    protected static void assumeInstalled(String program, String debianPackage) {
        assumeTrue(Stream.of(System.getenv("PATH").split(File.pathSeparator))
                           .anyMatch(folder -> Files.isExecutable(Path.of(folder, program))),
                   program + " is not installed (Debian: " + debianPackage + ")");
    }

    protected static void assumeJdk(int version, String feature) {
        assumeTrue(Setup.JDK >= version, "JDK " + version + " is needed for " + feature);
    }

    final Child start(ProcessBuilder builder, String preamble) {
        Child child = new Child(Setup.runnable(builder), dir, "child-" + children.size(), preamble);
        children.add(child);
        return child;
    }

    /**
     * As the agent and the command write them. Those that a test has not read get their invariants checked too, unless
     * they cover only part of a recording.
     */
    private static boolean isWholeProfile(Path file) {
        boolean interval = file.toString().matches(".*-keep\\d+s(-quiet)?\\.json|.*stretch\\.json");
        String text =
                file.toString().endsWith(".json") && !interval && Files.isRegularFile(file) ? Child.read(file) : "";
        return text.startsWith("{\n \"format\": \"jlockprof\"") && text.endsWith("\n}\n") &&
                text.contains("sampled_ns");
    }

    private void cleanUp(Throwable failure) throws IOException {
        children.forEach(Child::kill);
        if (failure != null && !children.isEmpty()) {
            failure.addSuppressed(new Exception("the test's files are in " + dir));
            return;
        }
        try (Stream<Path> files = Files.walk(dir)) {
            List<Path> all = files.sorted(Comparator.reverseOrder()).toList();
            all.stream().filter(JvmTest::isWholeProfile).forEach(Profile::read);
            for (Path file : all) {
                Files.delete(file);
            }
        }
    }
}
