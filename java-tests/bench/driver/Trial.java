package bench.driver;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.function.DoubleBinaryOperator;
import java.util.function.Function;

/** Measures variants in shuffled turns, so that the machine's moods fall on all alike, and prints a table. */
final class Trial {
    static final int ROUNDS = Integer.getInteger("bench.rounds", 5);
    private static final Random ORDER = new Random(1);

    private final String title;
    /** The first variant is the baseline. */
    private final Map<Variant, List<Map<String, Double>>> results = new LinkedHashMap<>();
    private final Map<String, Function<Variant, String>> columns = new LinkedHashMap<>();

    Trial(String title, List<Variant> variants) {
        this.title = title;
        variants.forEach(variant -> results.put(variant, new ArrayList<>()));
    }

    Trial measure(int rounds, Function<Variant, Map<String, Double>> measurement) {
        List<Variant> order = new ArrayList<>(results.keySet());
        for (int round = 0; round < rounds; round++) {
            Collections.shuffle(order, ORDER);
            order.forEach(variant -> results.get(variant).add(measurement.apply(variant)));
        }
        return this;
    }

    /** The figure over the baseline's of the same round. */
    Trial ratio(String heading, String figure) {
        return column(heading, figure, "%.2f", (value, baseline) -> value / baseline);
    }

    Trial difference(String heading, String figure, String format) {
        return column(heading, figure, format, (value, baseline) -> value - baseline);
    }

    Trial value(String heading, String figure, String format) {
        return column(heading, figure, format, (value, baseline) -> value);
    }

    /** Cells give the median, and in brackets the quartiles. */
    private Trial column(String heading, String figure, String format, DoubleBinaryOperator compare) {
        List<Map<String, Double>> baseline = results.values().iterator().next();
        columns.put(heading, variant -> {
            double[] values = new double[baseline.size()];
            Arrays.setAll(
                    values,
                    i -> compare.applyAsDouble(results.get(variant).get(i).get(figure), baseline.get(i).get(figure)));
            Arrays.sort(values);
            int last = values.length - 1;
            return String.format(Locale.ROOT, format + " (" + format + " to " + format + ")",
                                 (values[last / 2] + values[(last + 1) / 2]) / 2, values[last / 4],
                                 values[last - last / 4]);
        });
        return this;
    }

    void print() {
        System.out.println("\n" + title + "\n\n| | " + String.join(" | ", columns.keySet()) + " |");
        System.out.println("|---".repeat(columns.size() + 1) + "|");
        for (Variant variant : results.keySet()) {
            List<String> cells = columns.values().stream().map(column -> column.apply(variant)).toList();
            System.out.println("| " + variant.name() + " | " + String.join(" | ", cells) + " |");
        }
    }
}
