package bench.load;

import java.util.concurrent.atomic.AtomicLongArray;

/** Virtual threads that do nothing but yield. */
public final class VirtualSwitches {
    private static final int THREADS = 100;
    private static final int STRIDE = 16;

    private VirtualSwitches() {}

    public static void main(String[] args) throws ReflectiveOperationException, InterruptedException {
        AtomicLongArray switches = new AtomicLongArray(THREADS * STRIDE);
        for (int i = 0; i < THREADS; i++) {
            int index = i * STRIDE;
            Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, (Runnable)() -> {
                for (long count = 1;; count++) {
                    Thread.yield();
                    switches.lazySet(index, count);
                }
            });
        }
        Thread.sleep(1000);
        System.out.println("throughput=" + Slices.rate(() -> sum(switches), 8));
    }

    private static long sum(AtomicLongArray counts) {
        long sum = 0;
        for (int i = 0; i < counts.length(); i += STRIDE) {
            sum += counts.get(i);
        }
        return sum;
    }
}
