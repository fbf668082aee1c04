package junit.waits;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.zip.GZIPInputStream;
import junit.harness.Child;
import junit.harness.DefaultJdkOnly;
import junit.harness.JvmTest;
import junit.harness.Node;
import junit.harness.Profile;
import org.junit.jupiter.api.Test;
import workloads.OddNames;

/** The application's names stay text, wherever they end up. */
class OddNamesTest extends JvmTest {
    private static final List<String> ENDINGS =
            List.of(".json", ".txt", ".html", ".collapsed", ".holders.collapsed", ".pb.gz", ".prom");
    private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}&&[^\n]]");
    private static final String CLASS = spelled(OddNames.CLASS);
    private static final String FILE = spelled(OddNames.FILE);
    private static final String THREAD = spelled(OddNames.THREAD);

    @Test
    void inEverythingThatTheAgentWrites() throws IOException {
        Child child = record();
        checkReports("agent");
        assertShows(child.stderr(), THREAD, CLASS);
        assertEquals(child.stderr().lines().toList(), child.notices());

        List<String> logged =
                Child.read(dir.resolve("waits.log")).lines().filter(line -> line.contains(CLASS)).toList();
        assertEquals(1, logged.size(), logged::toString);
        List<String> fields = List.of(logged.get(0).split("\t"));
        assertEquals(8, fields.size(), fields::toString);
        assertEquals(List.of(THREAD, CLASS), fields.subList(2, 4));
        assertShows(fields.get(4), FILE);
    }

    @Test
    @DefaultJdkOnly
    void inEverythingThatTheCommandWrites() throws IOException {
        record();
        for (String ending : ENDINGS) {
            jlockprof("report", "agent.json", "-o", "command" + ending).finish();
        }
        checkReports("command");
        assertShows(jlockprof("report", "agent.json").finish().stdout(), THREAD, CLASS, FILE);
        assertShows(jlockprof("diff", "agent.json", "command.json").finish().stdout(), CLASS);
    }

    @Test
    @DefaultJdkOnly
    void inTheReadersOfOtherFormats() {
        assumeInstalled("go", "golang-go");
        assumeInstalled("promtool", "prometheus");
        record();
        assertShows(process("go", "tool", "pprof", "-raw", "agent.pb.gz").finish().stdout(), CLASS + ".execute", FILE);
        assertEquals("", process("sh", "-c", "promtool check metrics <agent.prom").finish().stderr());
    }

    private Child record() {
        String files = ENDINGS.stream().map(ending -> "file=agent" + ending).collect(Collectors.joining(","));
        Child child = jvm(OddNames.class).options(files + ",log=waits.log").watched().start();
        child.awaitProfile(seen -> !seen.list("deadlocks").isEmpty() && seen.samplesOn(OddNames.CLASS) >= 10);
        return child.finish();
    }

    private void checkReports(String stem) throws IOException {
        Profile profile = Profile.read(dir.resolve(stem + ".json"));
        Node site = profile.sitesOn(OddNames.CLASS).get(0);
        assertEquals(List.of(OddNames.CLASS, OddNames.FILE, OddNames.THREAD),
                     List.of(site.string("class"), site.string("file"), site.list("longest").get(0).string("thread")));
        assertShows(read(stem + ".json"));
        assertShows(read(stem + ".txt"), THREAD, CLASS, FILE);

        String page = read(stem + ".html");
        assertShows(page, "workloads.Odd");
        assertFalse(page.contains("</script><b>"), "a name ends the page's script");

        for (String ending : List.of(".collapsed", ".holders.collapsed")) {
            String stacks = read(stem + ending);
            assertShows(stacks, CLASS + ";", ";" + CLASS + ".execute:");
            assertEquals(profile.object("totals").blockedNs(),
                         stacks.lines().mapToLong(line -> Long.parseLong(line.replaceFirst(".* ", ""))).sum());
        }

        String metrics = read(stem + ".prom");
        assertShows(metrics, "monitor_class=\"" + quoted(CLASS) + "\"", quoted(FILE));
        assertTrue(metrics.lines().allMatch(line -> line.matches("# .*|jlockprof_\\w+\\{.*} [0-9.]+")), metrics);

        try (InputStream in = new GZIPInputStream(Files.newInputStream(dir.resolve(stem + ".pb.gz")))) {
            String message = new String(in.readAllBytes(), ISO_8859_1);
            assertTrue(message.contains(CLASS + ".execute") && message.contains(FILE), message);
        }
    }

    private String read(String file) {
        return Child.read(dir.resolve(file));
    }

    /** The text has these parts, and nothing that steers a terminal. */
    private static void assertShows(String text, String... parts) {
        assertFalse(CONTROL.matcher(text).find(), () -> "a control character in " + spelled(text));
        for (String part : parts) {
            assertTrue(text.contains(part), () -> "no " + part + " in " + text);
        }
    }

    private static String spelled(String name) {
        return name.replace("\n", "\\n")
                .replace("\t", "\\t")
                .replace("\r", "\\u000d")
                .replace("\u001b", "\\u001b")
                .replace("\u009b", "\\u009b");
    }

    private static String quoted(String value) {
        return value.replace("\\", "\\\\").replace("\"", "\\\"");
    }
}
