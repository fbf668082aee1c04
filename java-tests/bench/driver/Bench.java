package bench.driver;

import static bench.driver.Variant.EMPTY;
import static bench.driver.Variant.JLOCKPROF;
import static bench.driver.Variant.NOISE;
import static bench.driver.Variant.NONE;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Runs the parts named by its arguments, or all. docs/performance.md explains them. */
public final class Bench {
    private static final String STORM = "Storm 8 1 5000 60";
    private static final Variant JFR = Variant.jfr("jdk.JavaMonitorEnter");

    private Bench() {}

    public static void main(String[] args) {
        Map<String, Runnable> parts = new LinkedHashMap<>();
        parts.put("callbacks", Bench::callbacks);
        parts.put("storm", Bench::storms);
        parts.put("parks", Bench::parks);
        parts.put("tomcat", () -> TomcatBench.run(Variant.compare(JLOCKPROF, JFR)));
        parts.put("idle", Bench::idle);
        parts.put("scale", ScaleBench::run);
        parts.put("burst", Bench::burst);
        parts.put("holders", HoldersBench::run);
        parts.put("history", HistoryBench::run);
        parts.put("jdks", Bench::otherJdks);
        List<String> wanted = args.length > 0 ? List.of(args) : List.copyOf(parts.keySet());
        if (!parts.keySet().containsAll(wanted)) {
            System.err.println("The benchmark's parts are " + String.join(" ", parts.keySet()));
            System.exit(2);
        }
        System.out.println("JDK " + Runtime.version() + ", " + Runtime.getRuntime().availableProcessors() +
                           " cores. Cells are medians, with the quartiles in brackets.");
        if (Variant.asyncProfiler().isEmpty()) {
            System.out.println("Skipping async-profiler: set ASYNC_PROFILER to the path of its library.");
        }
        wanted.forEach(name -> parts.get(name).run());
    }

    private static void callbacks() {
        List<Variant> variants = new ArrayList<>(List.of(EMPTY, JLOCKPROF));
        variants.addAll(Variant.asyncProfiler());
        callbacks("Callbacks, in the storm", Jvm.DEFAULT, variants, STORM);
        callbacks("Callbacks, 100,000 staged waits back to back, 60 frames", Jvm.DEFAULT, variants,
                  "Scale instances 1 100000");
    }

    private static void callbacks(String title, Jvm jvm, List<Variant> variants, String program) {
        new Trial(title, variants)
                .measure(Trial.ROUNDS,
                         variant -> {
                             Map<String, Double> figures = jvm.run(variant.timed(), program);
                             figures.put("rate", figures.get("enter_calls") / figures.get("wall_ms") * 1000);
                             return figures;
                         })
                .value("Entered, median ns", "entered_median_ns", "%.0f")
                .ratio("To empty", "entered_median_ns")
                .value("Enter, mean ns", "enter_mean_ns", "%.0f")
                .value("Waits per second", "rate", "%,.0f")
                .print();
    }

    private static void storms() {
        List<Variant> variants = Variant.compare(JLOCKPROF, JFR);
        storm("Storm: 8 threads, 1 lock, 5 us, 60 frames", Jvm.DEFAULT, variants, STORM);
        storm("Storm with 0.2 us sections", Jvm.DEFAULT, variants, "Storm 8 1 200 60");
        storm("Storm with 64 threads on 16 locks", Jvm.DEFAULT, variants, "Storm 64 16 5000 60");
        storm("Storm with 200 frames", Jvm.DEFAULT, variants, "Storm 8 1 5000 200");
    }

    private static void storm(String title, Jvm jvm, List<Variant> variants, String program) {
        new Trial(title, variants)
                .measure(Trial.ROUNDS, variant -> jvm.run(variant, program))
                .ratio("Throughput", "throughput")
                .ratio("Times blocked", "blocked")
                .value("Blocked per second", "blocked", "%,.0f")
                .print();
    }

    private static void parks() {
        List<Variant> variants =
                Variant.compare(Variant.jlockprof("jlockprof locks=all", "locks=all"), Variant.jfr("jdk.ThreadPark"));
        new Trial("A pool that only hands off tasks", variants)
                .measure(Trial.ROUNDS, variant -> Jvm.DEFAULT.run(variant, "HandOff"))
                .ratio("Throughput", "throughput")
                .value("Tasks per second", "throughput", "%,.0f")
                .print();
        storm("Storm on a ReentrantLock", Jvm.DEFAULT, variants, STORM + " reentrant");
    }

    private static void idle() {
        List<Variant> variants =
                Variant.compare(JLOCKPROF, JFR).stream().filter(variant -> !variant.name().endsWith("=0")).toList();
        new Trial("Start-up and exit", variants)
                .measure(3 * Trial.ROUNDS, variant -> Jvm.DEFAULT.run(variant, "Idle"))
                .difference("Added ms", "wall_ms", "%+.1f")
                .print();
        new Trial("Idle", variants)
                .measure((Trial.ROUNDS + 1) / 2, variant -> Jvm.DEFAULT.run(variant, "Idle 2 0"))
                .difference("Added MiB", "rss_mib", "%+.1f")
                .difference("Added % of a core", "cpu_percent", "%+.3f")
                .print();
        for (int threads : List.of(200, 5000)) {
            new Trial("Idle with " + threads + " threads", List.of(NONE, JLOCKPROF))
                    .measure(1,
                             variant -> Jvm.DEFAULT.run(variant, "Idle " + (variant == NONE ? 1 : 30) + " " + threads))
                    .value("Agent's threads, % of a core", "agent_percent", "%.3f")
                    .print();
        }
    }

    private static void burst() {
        Jvm jvm = new Jvm(Path.of(System.getProperty("bench.jdk25")));
        new Trial("JDK 25, a million virtual threads queued on one monitor", List.of(NONE, NOISE, EMPTY, JLOCKPROF))
                .measure(Trial.ROUNDS, variant -> jvm.run(variant.with("-Xmx4g"), "VirtualBurst 1000000"))
                .ratio("Time", "burst_ms")
                .value("Milliseconds", "burst_ms", "%,.0f")
                .print();
    }

    private static void otherJdks() {
        for (int version : List.of(8, 21, 25)) {
            String home = System.getProperty("bench.jdk" + version, "");
            if (home.isEmpty()) {
                System.out.println("\nSkipping JDK " + version + ": it is not installed.");
                continue;
            }
            Jvm jvm = new Jvm(Path.of(home));
            storm("JDK " + version + ", storm", jvm, List.of(NONE, NOISE, JLOCKPROF, JFR), STORM);
            callbacks("JDK " + version + ", callbacks", jvm, List.of(EMPTY, JLOCKPROF), "Scale instances 1 100000");
            if (version >= 21) {
                new Trial("JDK " + version + ", 200,000 short virtual threads", List.of(NONE, NOISE, EMPTY, JLOCKPROF))
                        .measure(Trial.ROUNDS, variant -> jvm.run(variant, "ShortVirtualThreads"))
                        .ratio("Throughput", "throughput")
                        .print();
            }
        }
    }
}
