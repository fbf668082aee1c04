package bench.load;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/** Runs many virtual threads that each yield and take one shared lock. */
public final class ShortVirtualThreads {
    private static final int THREADS = 200_000;
    private static final Object LOCK = new Object();
    private static long count;

    private ShortVirtualThreads() {}

    public static void main(String[] args) throws ReflectiveOperationException, InterruptedException {
        runAll();
        long startNs = System.nanoTime();
        runAll();
        runAll();
        System.out.println("throughput=" + 2e9 * THREADS / (System.nanoTime() - startNs));
    }

    private static void runAll() throws ReflectiveOperationException, InterruptedException {
        ExecutorService threads =
                (ExecutorService)Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        for (int i = 0; i < THREADS; i++) {
            threads.execute(() -> {
                Thread.yield();
                synchronized (LOCK) {
                    count++;
                }
            });
        }
        threads.shutdown();
        threads.awaitTermination(1, TimeUnit.MINUTES);
    }
}
