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
import java.util.function.DoubleUnaryOperator;
import java.util.function.Function;

/** Measures variants in shuffled turns, so that the machine's moods fall on all alike, and prints a table. */
final class Trial {
    static final int ROUNDS = Integer.getInteger("bench.rounds", 5);
    /** By degrees of freedom. Beyond these, a formula is within 1%. */
    private static final double[] STUDENT_T = {12.71, 4.30, 3.18, 2.78, 2.57, 2.45, 2.36, 2.31};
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
        for (int round = 0; round < rounds; round++) {
            shuffled(List.copyOf(results.keySet()))
                    .forEach(variant -> results.get(variant).add(measurement.apply(variant)));
        }
        return this;
    }

    static List<Variant> shuffled(List<Variant> variants) {
        List<Variant> order = new ArrayList<>(variants);
        Collections.shuffle(order, ORDER);
        return order;
    }

    /** The figure over the baseline's of the same round: a geometric mean. */
    Trial ratio(String heading, String figure) {
        columns.put(heading,
                    variant
                    -> interval(compared(variant, figure, (value, baseline) -> Math.log(value / baseline)), "%.3f",
                                Math::exp));
        return this;
    }

    Trial difference(String heading, String figure, String format) {
        columns.put(
                heading,
                variant
                -> interval(compared(variant, figure, (value, baseline) -> value - baseline), format, mean -> mean));
        return this;
    }

    Trial value(String heading, String figure, String format) {
        columns.put(heading,
                    variant -> interval(compared(variant, figure, (value, baseline) -> value), format, mean -> mean));
        return this;
    }

    private double[] compared(Variant variant, String figure, DoubleBinaryOperator compare) {
        List<Map<String, Double>> baseline = results.values().iterator().next();
        double[] values = new double[baseline.size()];
        Arrays.setAll(values,
                      i -> compare.applyAsDouble(results.get(variant).get(i).get(figure), baseline.get(i).get(figure)));
        return values;
    }

    /** The mean, and its 95% confidence interval by Student's t. */
    private static String interval(double[] values, String format, DoubleUnaryOperator shown) {
        double mean = Arrays.stream(values).average().orElseThrow();
        double squares = Arrays.stream(values).map(value -> (value - mean) * (value - mean)).sum();
        int freedom = values.length - 1;
        if (squares == 0) {
            return String.format(Locale.ROOT, format, shown.applyAsDouble(mean));
        }
        double t = freedom <= STUDENT_T.length ? STUDENT_T[freedom - 1] : 1.96 + 2.7 / freedom;
        double margin = t * Math.sqrt(squares / freedom / values.length);
        return String.format(Locale.ROOT, format + " (" + format + " to " + format + ")", shown.applyAsDouble(mean),
                             shown.applyAsDouble(mean - margin), shown.applyAsDouble(mean + margin));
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
