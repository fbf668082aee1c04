package junit.outputs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import junit.harness.Child;
import junit.harness.DefaultJdkOnly;
import junit.harness.JvmTest;
import junit.harness.Node;
import junit.harness.Setup;
import junit.harness.Source;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import workloads.Puppet;
import workloads.Tangles;

/** What Prometheus makes of .prom files, and of the query and the rules in docs/reference/formats.md. */
@DefaultJdkOnly
class PrometheusTest extends JvmTest {
    private static final String ANY_PORT = "--web.listen-address=127.0.0.1:0";
    private static final Pattern LISTENING = Pattern.compile("Listening on\" address=(127\\.0\\.0\\.1:[1-9]\\d*)\\s");

    @BeforeEach
    void writeRules() throws IOException {
        assumeInstalled("promtool", "prometheus");
        Files.writeString(dir.resolve("rules.yml"), documented("yaml"));
    }

    @Test
    void agentAndCommandWriteTheSameValidMetrics() {
        Node totals =
                jvm(Puppet.class, "contend 3", "library").options("file=agent.prom").run().profile().object("totals");
        jlockprof("report", "locks.json", "-o", "command.prom").finish();
        String metrics = Child.read(dir.resolve("agent.prom"));
        assertEquals(metrics, Child.read(dir.resolve("command.prom")));
        assertEquals("", process("sh", "-c", "promtool check metrics <agent.prom").finish().stderr());
        assertEquals(BigDecimal.valueOf(totals.waits()), value(metrics, "jlockprof_waits_total"));
        assertEquals(BigDecimal.valueOf(totals.blockedNs(), 9), value(metrics, "jlockprof_blocked_seconds_total"));
    }

    @Test
    void labelsNameTheServiceAndAJarWithSpacesInItsPath() throws IOException {
        String jar = Files.createDirectory(dir.resolve("My Shop")).resolve("the app.jar").toString();
        process(Setup.tool("jar"), "cfe", jar, Puppet.class.getName(), "-C", Setup.WORKLOADS.toString(), ".").finish();
        Child run = jlockprof("run", "--service", "shop \"eu\"", "-o", "a.prom", "-o", "a.txt", "--",
                              Setup.tool("java"), "-jar", jar, "contend 1", "exit 0");
        run.awaitExit(0);
        String metrics = Child.read(dir.resolve("a.prom")), text = Child.read(dir.resolve("a.txt"));
        assertTrue(metrics.contains("jlockprof_waits_total{application=\"the app.jar\",") &&
                           metrics.contains(",service=\"shop \\\"eu\\\"\"} "),
                   metrics);
        assertTrue(text.startsWith("jlockprof  shop \"eu\" (the app.jar)  "), text);
    }

    @Test
    void alertsFireOnlyForLastingContentionAndLiveJvms() throws IOException {
        Files.copy(Setup.ROOT.resolve("java-tests/junit/outputs/alert-cases.yml"), dir.resolve("cases.yml"));
        Child promtool = process("promtool", "test", "rules", "cases.yml").finish();
        assertTrue(promtool.stdout().contains("SUCCESS"), promtool::stdout);
    }

    @Test
    void threeJvmsReachPrometheusThroughNodeExporter() throws IOException {
        assumeInstalled("prometheus", "prometheus");
        assumeInstalled("prometheus-node-exporter", "prometheus-node-exporter");
        Files.createDirectory(dir.resolve("metrics"));
        Child exporter = process("prometheus-node-exporter", ANY_PORT, "--collector.disable-defaults",
                                 "--collector.textfile", "--collector.textfile.directory=metrics");
        Files.writeString(dir.resolve("prometheus.yml"), """
                global: {scrape_interval: 500ms, evaluation_interval: 500ms}
                rule_files: [rules.yml]
                scrape_configs: [{job_name: node, static_configs: [{targets: ['%s']}]}]
                """.formatted(address(exporter)));
        Child server = process("prometheus", ANY_PORT, "--config.file=prometheus.yml", "--storage.tsdb.path=data");

        // The first two are one application on one host, and both ask for the same file.
        Child busy = jvm(Puppet.class).options("file=metrics/puppet.prom,every=200ms").start().ask("contend 1");
        jvm(Puppet.class).options("file=metrics/puppet.prom,every=200ms").start().ask("contend 2");
        Child deadlocked = jvm(Tangles.class, "cycle", "2").options("file=metrics/tangles.prom,every=200ms").start();
        server.await("its start", () -> server.stderr().contains("Server is ready"));
        String waits = "sum(jlockprof_site_waits_total{monitor_class='workloads.Puppet$Lock'})";
        awaitAnswer(server, waits + " == 3");
        busy.ask("contend 4 200");
        awaitAnswer(server, waits + " == 7");

        JsonNode top = awaitAnswer(server, "topk(1, " + documented("promql") + " > 0)").get("metric");
        assertEquals(List.of("workloads.Puppet", "workloads.Puppet$Lock",
                             "workloads.Puppet.enter(Puppet.java:" + Source.line(Puppet.class, "enter") + ")"),
                     List.of(top.get("application").asText(), top.get("monitor_class").asText(),
                             top.get("site").asText()));
        JsonNode alert = awaitAnswer(server, "ALERTS{alertname='JavaThreadStuck', alertstate='firing'}");
        assertEquals(deadlocked.pid(), alert.get("metric").get("pid").asLong());
        awaitAnswer(server, "histogram_quantile(0.99, sum by (le) (jlockprof_wait_seconds_bucket)) > 0.1");
        awaitAnswer(server, "sum(jlockprof_stalls_total) > 0");
        awaitAnswer(server, "sum(resets(jlockprof_blocked_seconds_total[5m])) == 0");
        awaitAnswer(server, "max_over_time(node_textfile_scrape_error[5m]) == 0");
    }

    /** The one block in this language. */
    private static String documented(String language) {
        String[] parts = Child.read(Setup.ROOT.resolve("docs/reference/formats.md")).split("```" + language + "\n");
        assertEquals(2, parts.length);
        return parts[1].substring(0, parts[1].indexOf("```"));
    }

    private static BigDecimal value(String metrics, String name) {
        String line = metrics.lines().filter(each -> each.startsWith(name + "{")).findFirst().orElseThrow();
        return new BigDecimal(line.substring(line.lastIndexOf(' ') + 1));
    }

    private static String address(Child server) {
        server.await("its address", () -> LISTENING.matcher(server.stderr()).find());
        Matcher line = LISTENING.matcher(server.stderr());
        assertTrue(line.find());
        return line.group(1);
    }

    /** Waits until the query has a result, and returns its first series. */
    private static JsonNode awaitAnswer(Child server, String query) {
        URI uri = URI.create("http://" + address(server) + "/api/v1/query?query=" + URLEncoder.encode(query, UTF_8));
        JsonNode[] first = new JsonNode[1];
        server.await(query, () -> (first[0] = fetch(uri).get("data").get("result").get(0)) != null);
        return first[0];
    }

    private static JsonNode fetch(URI uri) {
        try {
            HttpURLConnection request = (HttpURLConnection)uri.toURL().openConnection(Proxy.NO_PROXY);
            request.setReadTimeout(60_000);
            return new ObjectMapper().readTree(request.getInputStream());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
