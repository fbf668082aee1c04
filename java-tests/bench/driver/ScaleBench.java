package bench.driver;

import java.util.List;
import java.util.Map;
import javax.tools.ToolProvider;

/** What ten times as many sites, stacks, threads or instances cost. */
final class ScaleBench {
    private static final int SITES = 10_000;

    private ScaleBench() {}

    static void run() {
        generateSites();
        compareDepths();
        compare("sites", SITES, 1_000_000);
        compare("stacks", 100_000, 300_000);
        compare("threads", 2_000, 100_000);
        compare("instances", 1_000_000, 1_000_000);
        List<Variant> sizes = List.of(Variant.of("1,000 sites, 10,000 stacks", "1000", "10000"),
                                      Variant.of("10,000 sites, 100,000 stacks", "10000", "100000"));
        String program = System.getProperty("bench.native") + "/report_time";
        new Trial("Snapshot, text and JSON, with 60-frame stacks", sizes)
                .measure(Trial.ROUNDS, size -> Jvm.figures(List.of(program, size.flags().get(0), size.flags().get(1))))
                .ratio("Time", "report_ns")
                .value("ns", "report_ns", "%,.0f")
                .value("Snapshot alone, ns", "snapshot_ns", "%,.0f")
                .print();
    }

    private static void compare(String kind, int count, int waits) {
        List<String> flags = Variant.JLOCKPROF.timed().flags();
        List<Variant> sizes =
                List.of(new Variant(count / 10 + " " + kind, flags), new Variant(count + " " + kind, flags));
        new Trial("Scale: " + kind, sizes)
                .measure(Trial.ROUNDS,
                         size -> measure(size, "Scale " + kind + " " + size.name().split(" ")[0] + " " + waits))
                .ratio("Cost per wait", "cost_ns")
                .value("ns", "cost_ns", "%.0f")
                .value("Waits", "enter_calls", "%,.0f")
                .value("Tables, MiB", "memory_mib", "%.1f")
                .print();
    }

    private static Map<String, Double> measure(Variant variant, String program) {
        Map<String, Double> figures = Jvm.DEFAULT.run(variant, program);
        figures.put("cost_ns", figures.get("enter_mean_ns") + figures.get("entered_mean_ns"));
        figures.put("memory_mib", Jvm.reported("memory_bytes") / (1 << 20));
        return figures;
    }

    /** So few waits that each gets its stack. The holder lets go at once, so they should all be next to nothing. */
    private static void compareDepths() {
        List<String> flags = Variant.JLOCKPROF.timed().flags();
        new Trial("Reported wait by stack depth",
                  List.of(new Variant("5 frames", flags), new Variant("120 frames", flags)))
                .measure(Trial.ROUNDS,
                         size -> {
                             Map<String, Double> figures =
                                     measure(size, "Scale frames " + size.name().split(" ")[0] + " 200");
                             figures.put("p50_ns", Jvm.reported("p50_ns"));
                             return figures;
                         })
                .value("Reported p50, ns", "p50_ns", "%.0f")
                .value("Enter, mean ns", "enter_mean_ns", "%.0f")
                .print();
    }

    /** A method for each site, reached through switches small enough to be compiled. */
    private static void generateSites() {
        StringBuilder source =
                new StringBuilder("public class ScaleSites implements bench.load.Scale.Sites {\nint n;\n");
        StringBuilder groups = new StringBuilder("public void enter(int site, Object lock) { switch (site / 100) {\n");
        for (int group = 0; group < SITES / 100; group++) {
            groups.append("case %d: g%<d(site, lock); break;\n".formatted(group));
            StringBuilder cases = new StringBuilder();
            for (int site = group * 100; site < group * 100 + 100; site++) {
                source.append("void s%d(Object lock) { synchronized (lock) { n++; } }\n".formatted(site));
                cases.append("case %d: s%<d(lock); break;\n".formatted(site));
            }
            source.append("void g%d(int site, Object lock) { switch (site) {\n%s}}\n".formatted(group, cases));
        }
        String file = Jvm.write("ScaleSites.java", source.append(groups).append("}}}\n").toString()).toString();
        if (ToolProvider.getSystemJavaCompiler().run(null, null, null, "-cp", System.getProperty("bench.load"), file) !=
            0) {
            throw new IllegalStateException("Cannot compile " + file);
        }
    }
}
