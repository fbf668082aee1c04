package junit.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What is being tested, and where it is. The properties come from tasks.mk and {@link Runner}. */
public final class Setup {
    /** Whether the agent, the command and the child JDK are those for Windows, which run under Wine. */
    public static final boolean WINDOWS = Boolean.getBoolean("jlockprof.windows");
    public static final Path LIBRARY = path("library");
    public static final Path COMMAND = path("command");
    /** The top of the checkout. */
    public static final Path ROOT = path("sources").getParent();
    public static final Path WORKLOADS = path("classes").resolve("workloads");
    public static final Path JAVA_HOME = path("javaHome");
    /** Holds a folder of classes for each version of workloads.Redefined. */
    public static final Path REDEFINED = path("classes").resolve("redefined");
    /** The major version of the child JVMs. */
    public static final int JDK = askVersion();

    /** 0 unless "make soak" is running. */
    public static final int SOAK_MINUTES = Integer.getInteger("jlockprof.soakMinutes", 0);
    /** Whether FULL=1 asks for every count in full on every JDK. */
    public static final boolean FULL = property("full").equals("1");

    static final Path WEB_APPLICATION = path("classes").resolve("tomcat/application");
    static final String REDEPLOYER_CLASS_PATH = property("redeployerClassPath");
    static final Path SOURCES = path("sources");
    static final Path SCRATCH = path("scratch");
    static final String DEMO_CLASS_PATH = property("demoClassPath");

    private Setup() {}

    /** What was built from workloads/NAME.c. */
    public static Path nativeLibrary(String name) {
        return path("classes").resolve("lib" + name + ".so");
    }

    /** The path of one of the child JDK's programs. */
    public static String tool(String name) {
        return JAVA_HOME.resolve("bin").resolve(WINDOWS ? name + ".exe" : name).toString();
    }

    /** The path as a child spells it. Wine's drive Z is the root folder. */
    public static String spelled(Path path) {
        return WINDOWS ? "Z:" + path.toString().replace('/', '\\') : path.toString();
    }

    /** A class path of this machine's, with the separator that a child expects. */
    public static String classPath(String paths) {
        return WINDOWS ? paths.replace(':', ';') : paths;
    }

    static ProcessBuilder runnable(ProcessBuilder builder) {
        if (builder.command().get(0).endsWith(".exe")) {
            builder.command(Stream.concat(Stream.of("wine"), builder.command().stream()).toList());
        }
        return builder;
    }

    /** How often to repeat something slow: "make test-jdks" takes the smaller count, unless FULL=1. */
    public static int repeats(int full, int onOtherJdks) {
        return FULL || !Boolean.getBoolean("jlockprof.otherJdks") ? full : onOtherJdks;
    }

    private static String property(String name) {
        return Objects.requireNonNull(System.getProperty("jlockprof." + name), "run the tests with make test");
    }

    private static Path path(String name) {
        return Path.of(property(name)).toAbsolutePath();
    }

    private static int askVersion() {
        try {
            Process java = runnable(new ProcessBuilder(tool("java"), "-version")).redirectErrorStream(true).start();
            String answer = new String(java.getInputStream().readAllBytes());
            Matcher version = Pattern.compile("version \"(?:1\\.)?(\\d+)").matcher(answer);
            if (!version.find()) {
                throw new IOException("no version in: " + answer);
            }
            return Integer.parseInt(version.group(1));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
