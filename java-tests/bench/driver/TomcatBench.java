package bench.driver;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The demo's shop under wrk. A server takes long to warm up, so all variants stay up and are loaded in turns. */
final class TomcatBench {
    private static final Pattern ADDRESS = Pattern.compile("http://127\\.0\\.0\\.1:\\d+(?=\\n)");
    private static final String FIGURES = "function done(summary, latency)\n"
                                          + "  local errors = summary.errors\n"
                                          + "  assert(errors.connect + errors.status + errors.timeout == 0)\n"
                                          + "  print('throughput=' .. summary.requests / summary.duration * 1e6)\n"
                                          + "  print('p99_us=' .. latency:percentile(99))\n"
                                          + "end\n";

    private final Map<Variant, Process> servers = new HashMap<>();
    private final Map<Variant, String> addresses = new HashMap<>();

    static void run(List<Variant> variants) {
        Jvm.write("figures.lua", FIGURES);
        TomcatBench bench = new TomcatBench();
        try {
            variants.forEach(bench::start);
            for (String path : List.of("/browse", "/health")) {
                new Trial("Tomcat, 32 connections, " + (path.equals("/browse") ? "contended (log4j)" : "not contended"),
                          variants)
                        .measure(2 * Trial.ROUNDS, variant -> bench.load(variant, path, 1))
                        .ratio("Requests per second", "throughput")
                        .ratio("p99", "p99_us")
                        .value("Per second", "throughput", "%,.0f")
                        .print();
            }
        } finally {
            bench.servers.values().forEach(Process::destroyForcibly);
        }
    }

    private void start(Variant variant) {
        String name = "shop-" + servers.size();
        Path log = Jvm.FOLDER.resolve(name + ".txt");
        String program = "-Dshop.home=" + name + " com.acme.shop.Shop serve 3600";
        Process server = Jvm.start(Jvm.DEFAULT.command(variant, System.getProperty("bench.demo"), program), log);
        servers.put(variant, server);
        Matcher address;
        while (!(address = ADDRESS.matcher(Jvm.read(log))).find()) {
            if (!server.isAlive()) {
                throw new IllegalStateException("The shop did not start:\n" + Jvm.read(log));
            }
            LockSupport.parkNanos(50_000_000);
        }
        addresses.put(variant, address.group());
        load(variant, "/health", 2);
        load(variant, "/browse", 8);
        load(variant, "/health", 2);
    }

    private Map<String, Double> load(Variant variant, String path, int seconds) {
        return Jvm.figures(List.of("wrk", "-t1", "-c32", "-d" + seconds + "s", "-s", "figures.lua",
                                   addresses.get(variant) + path));
    }
}
