package bench.load;

import java.util.Arrays;
import java.util.function.LongSupplier;

/** Measures a rate in slices of time, so that the moments in which the machine is busy with others can be left out. */
final class Slices {
    private static final long SLICE_MS = 100;

    private Slices() {}

    /** Per second: the mean of the middle half of the slices. */
    static double rate(LongSupplier done, int count) throws InterruptedException {
        double[] rates = new double[count];
        long before = done.getAsLong();
        long startNs = System.nanoTime();
        for (int i = 0; i < count; i++) {
            Thread.sleep(SLICE_MS);
            long after = done.getAsLong();
            long endNs = System.nanoTime();
            rates[i] = (after - before) * 1e9 / (endNs - startNs);
            before = after;
            startNs = endNs;
        }
        Arrays.sort(rates);
        return Arrays.stream(rates, count / 4, count - count / 4).sum() / (count - count / 4 * 2);
    }
}
