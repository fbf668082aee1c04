package bench.load;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** COUNT virtual threads queue for one monitor at once, and drain. From JDK 24. */
public final class VirtualBurst {
    private static final Object LOCK = new Object();

    private VirtualBurst() {}

    public static void main(String[] args) throws ReflectiveOperationException, InterruptedException {
        int count = Integer.parseInt(args[0]);
        ExecutorService threads =
                (ExecutorService)Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        CountDownLatch arrived = new CountDownLatch(count);
        CountDownLatch served = new CountDownLatch(count);
        long startNs = System.nanoTime();
        synchronized (LOCK) {
            for (int i = 0; i < count; i++) {
                threads.execute(() -> {
                    arrived.countDown();
                    synchronized (LOCK) {
                        served.countDown();
                    }
                });
            }
            arrived.await();
        }
        served.await();
        System.out.println("burst_ms=" + (System.nanoTime() - startNs) / 1e6);
    }
}
