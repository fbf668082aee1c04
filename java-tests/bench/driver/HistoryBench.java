package bench.driver;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads a week of busy minutes: real ones of the demo, over and over with their times moved. */
final class HistoryBench {
    private static final int DAY = 24 * 60;
    private static final int WEEK = 7 * DAY;
    private static final long MINUTE_MS = 60_000;
    /** Enough for two whole minutes, wherever in a minute it starts. */
    private static final int RECORDED_SECONDS = 185;
    private static final Pattern INSTANT = Pattern.compile("(?<=_unix_ms\": )[1-9]\\d*");
    private static final Pattern TOTAL = Pattern.compile("\"totals\": \\{\"waits\": (\\d+)");
    private static final DateTimeFormatter START =
            DateTimeFormatter.ofPattern("yyyyMMdd-HHmmss.SSS").withZone(ZoneOffset.UTC);

    private HistoryBench() {}

    static void run() {
        long endMs = System.currentTimeMillis() / MINUTE_MS * MINUTE_MS;
        List<String> minutes;
        long bytes;
        try {
            minutes = record();
            bytes = writeWeek(minutes, endMs);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
        List<Variant> stretches =
                List.of(Variant.of("An hour", "60"), Variant.of("A day", "" + DAY), Variant.of("All", "" + WEEK));
        new Trial("A history of a week, with " + (bytes / 7 >> 20) + " MiB a day", stretches)
                .measure((Trial.ROUNDS + 1) / 2,
                         stretch -> report(minutes, endMs, Integer.parseInt(stretch.flags().get(0))))
                .value("Milliseconds", "wall_ms", "%,.0f")
                .value("CPU, ms", "cpu_ms", "%,.0f")
                .value("Peak MiB", "peak_mib", "%.0f")
                .print();
    }

    private static List<String> record() throws IOException, InterruptedException {
        Variant agent = Variant.of("history", "-agentpath:" + System.getProperty("bench.library") + "=history=minutes");
        String program = "com.acme.shop.Shop drive " + RECORDED_SECONDS;
        Process shop = Jvm.start(Jvm.DEFAULT.command(agent, System.getProperty("bench.demo"), program),
                                 Jvm.FOLDER.resolve("output.txt"));
        try {
            if (!shop.waitFor(2L * RECORDED_SECONDS, TimeUnit.SECONDS) || shop.exitValue() != 0) {
                throw new IllegalStateException("The demo failed or hung");
            }
        } finally {
            shop.destroyForcibly();
        }
        try (Stream<Path> files = Files.list(Jvm.FOLDER.resolve("minutes"))) {
            List<String> all = files.sorted().map(Jvm::read).toList();
            return all.subList(1, all.size() - 1);
        }
    }

    /** Returns the size. Minute 0 is the newest. */
    private static long writeWeek(List<String> minutes, long endMs) throws IOException {
        Path folder = Files.createDirectory(Jvm.FOLDER.resolve("week"));
        List<String[]> texts = minutes.stream().map(INSTANT::split).toList();
        List<long[]> instants = new ArrayList<>();
        minutes.forEach(
                json
                -> instants.add(INSTANT.matcher(json).results().mapToLong(m -> Long.parseLong(m.group())).toArray()));
        long bytes = 0;
        for (int age = 0; age < WEEK; age++) {
            String[] text = texts.get(age % minutes.size());
            long[] times = instants.get(age % minutes.size());
            long startMs = endMs - (age + 1) * MINUTE_MS;
            StringBuilder json = new StringBuilder(text[0]);
            for (int i = 0; i < times.length; i++) { // The first is the interval's start.
                json.append(times[i] - times[0] + startMs).append(text[i + 1]);
            }
            String name = "jlockprof-%s-60000ms-1-0123456789abcdef-%d-keep0s.json".formatted(
                    START.format(Instant.ofEpochMilli(startMs)), WEEK - age);
            bytes += Files.size(Files.writeString(folder.resolve(name), json));
        }
        return bytes;
    }

    private static Map<String, Double> report(List<String> minutes, long endMs, int count) {
        Map<String, Double> figures = Jvm.figures(List.of(
                System.getProperty("bench.native") + "/usage", System.getProperty("bench.command"), "report", "week",
                "--since", "" + Instant.ofEpochMilli(endMs - count * MINUTE_MS), "-o", "week.txt", "-o", "week.json"));
        long expected = 0;
        for (int i = 0; i < minutes.size(); i++) {
            expected += waits(minutes.get(i)) * ((count - i + minutes.size() - 1) / minutes.size());
        }
        String report = Jvm.read(Jvm.FOLDER.resolve("week.json"));
        long open = report.substring(report.indexOf("\n \"unfinished\""), report.indexOf("\n \"deadlocks\""))
                            .split("\"at_least\"", -1)
                            .length -
                    1;
        if (waits(report) != expected + open) {
            throw new IllegalStateException("The report has " + waits(report) + " waits, not " + (expected + open));
        }
        return figures;
    }

    private static long waits(String json) {
        Matcher total = TOTAL.matcher(json);
        return total.find() ? Long.parseLong(total.group(1)) : -1;
    }
}
