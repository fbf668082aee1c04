package bench.load;

import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A pool that does nothing but take tasks and hand results back, so that its threads park all the time. */
public final class HandOff {
    private HandOff() {}

    public static void main(String[] args) throws ExecutionException, InterruptedException {
        ExecutorService pool = Executors.newFixedThreadPool(4);
        tasksPerSecond(pool);
        System.out.println("throughput=" + tasksPerSecond(pool));
        pool.shutdown();
    }

    private static double tasksPerSecond(ExecutorService pool) throws ExecutionException, InterruptedException {
        long startNs = System.nanoTime();
        long count = 0;
        for (; System.nanoTime() - startNs < 1_000_000_000; count++) {
            pool.submit(() -> {}).get();
        }
        return count * 1e9 / (System.nanoTime() - startNs);
    }
}
