package junit.waits;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Collectors;
import junit.harness.Child;
import junit.harness.JvmTest;
import junit.harness.Node;
import junit.harness.Profile;
import junit.harness.Setup;
import junit.harness.Source;
import org.junit.jupiter.api.Test;
import workloads.Redefined;
import workloads.Redefiner;

/** A -javaagent redefines the class in which threads wait: alone, and beside the JDK's own agents. */
class RedefinitionTest extends JvmTest {
    private static final int REDEFINITIONS = Setup.repeats(150, 60);

    @Test
    void alone() throws IOException {
        redefineBeside();
    }

    @Test
    void besideFlightRecorder() throws IOException {
        assumeTrue(List.of("lib/jfr", "jre/lib/jfr").stream().map(Setup.JAVA_HOME::resolve).anyMatch(Files::exists),
                   "this JDK has no Flight Recorder");
        redefineBeside("-XX:StartFlightRecording=settings=profile,filename=flight.jfr", "-Djava.io.tmpdir=" + dir);
        assertTrue(Files.size(dir.resolve("flight.jfr")) > 0);
    }

    @Test
    void besideTheDebuggerAgent() throws IOException {
        // JDWP draws warnings from -Xcheck:jni all by itself.
        Child jvm = redefineBeside("-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:0",
                                   "-XX:-CheckJNICalls");
        assertTrue(jvm.stdout().contains("Listening for transport dt_socket"), jvm::stdout);
    }

    private Child redefineBeside(String... flags) throws IOException {
        Child jvm = jvm(Redefiner.class, Setup.REDEFINED.toString())
                            .flags("-javaagent:" + agentJar(), "-XX:TieredStopAtLevel=1")
                            .flags(flags)
                            .start();
        // A wait belongs to the code that it began in.
        jvm.ask("contend 1").ask("across 2 moved").ask("contend 4").ask("across 8 rewritten");
        jvm.ask("contend 16").ask("across 1 original").ask("contend 2");
        long line = Source.line(Redefined.class, "enter");
        List<Node> sites = jvm.dump().sitesIn(Redefined.class);
        assertEquals(Map.of(line, 5L, line + 100, 12L, line + 200, 17L),
                     sites.stream().collect(Collectors.toMap(site -> site.number("line"), Node::waits)));
        for (Node site : sites) {
            assertEquals("workloads.Redefined.LOCK", site.string("field"));
            assertEquals(site.place(), site.list("stacks").get(0).stack().get(0).place());
        }

        Profile last = jvm.ask("race " + REDEFINITIONS).finish().profile();
        long raced = Long.parseLong(jvm.stdout().replaceFirst("(?s).*\nwaits (\\d+)\n.*", "$1"));
        assertEquals(Profile.sum(sites, "waits") + raced,
                     Profile.sum(last.sitesOn("workloads.Redefined$Lock"), "waits"));
        assertEquals(0, last.recording().number("lost_waits"));
        return jvm;
    }

    /** Only a manifest: the class is on the class path. */
    private String agentJar() throws IOException {
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
        manifest.getMainAttributes().putValue("Premain-Class", Redefiner.class.getName());
        manifest.getMainAttributes().putValue("Can-Redefine-Classes", "true");
        new JarOutputStream(Files.newOutputStream(dir.resolve("redefiner.jar")), manifest).close();
        return "redefiner.jar";
    }
}
