package bench.load;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;

/**
 * Holders whose truth is known. The arguments are one of:
 *
 * <pre>
 * lone TIMES [virtual]    holds of 30 ms with one victim, 300 ms apart
 * crowded TIMES           the same, while 200 threads queue for 20 other locks
 * brief SECONDS           a thread that never waits holds for 3 ms, ten times a second, against quick readers
 * split SECONDS MICROS    four threads hold and compute, in often() for 80% and in seldom() for 20%
 * barging SECONDS         the same with 2 ms and no pause, so that waits are long though no hold is
 * </pre>
 */
public final class Holders {
    private static final Object LOCK = new Object();
    private static final long MILLISECOND = 1_000_000;
    private static volatile long sink;

    private Holders() {}

    public static void main(String[] args) throws Exception {
        int number = Integer.parseInt(args[1]);
        long endNs = System.nanoTime() + number * 1000 * MILLISECOND;
        switch (args[0]) {
        case "lone":
        case "crowded":
            for (int i = 0; i < 20 && args[0].equals("crowded"); i++) {
                Object other = new Object();
                repeat(10, System.nanoTime() + number * 340 * MILLISECOND, () -> nap(other), MILLISECOND);
            }
            ThreadFactory threads = args.length > 2 ? virtualThreads() : Thread::new;
            for (int i = 0; i < number; i++) {
                Thread.sleep(i > 0 ? 300 : 0);
                lone(threads);
            }
            break;
        case "brief":
            repeat(2, endNs, Holders::read, MILLISECOND);
            repeat(1, endNs, () -> seldom(3 * MILLISECOND), 97 * MILLISECOND);
            break;
        case "split":
            long holdNs = Long.parseLong(args[2]) * 1000;
            repeat(4, endNs, () -> split(holdNs), holdNs / 2);
            break;
        default:
            repeat(4, endNs, () -> split(2 * MILLISECOND), 0);
        }
    }

    private static ThreadFactory virtualThreads() throws ReflectiveOperationException {
        Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
        return (ThreadFactory)Class.forName("java.lang.Thread$Builder").getMethod("factory").invoke(builder);
    }

    private static void lone(ThreadFactory threads) throws InterruptedException {
        CountDownLatch held = new CountDownLatch(1);
        Thread victim = threads.newThread(Holders::read);
        Thread holder = threads.newThread(() -> stall(held, victim));
        holder.setName("staller");
        holder.start();
        held.await();
        victim.start();
        holder.join();
        victim.join();
    }

    private static void stall(CountDownLatch held, Thread victim) {
        synchronized (LOCK) {
            held.countDown();
            while (victim.getState() != Thread.State.BLOCKED) {
                LockSupport.parkNanos(MILLISECOND / 10);
            }
            for (long endNs = System.nanoTime() + 30 * MILLISECOND; System.nanoTime() < endNs;) {
                LockSupport.parkNanos(endNs - System.nanoTime());
            }
        }
    }

    private static void repeat(int threads, long endNs, Runnable work, long pauseNs) {
        for (int i = 0; i < threads; i++) {
            new Thread(() -> {
                while (System.nanoTime() < endNs) {
                    work.run();
                    LockSupport.parkNanos(pauseNs);
                }
            }).start();
        }
    }

    private static void nap(Object lock) {
        synchronized (lock) {
            LockSupport.parkNanos(10 * MILLISECOND);
        }
    }

    private static void read() {
        synchronized (LOCK) {
            sink++;
        }
    }

    private static void split(long holdNs) {
        if (ThreadLocalRandom.current().nextInt(5) > 0) {
            often(holdNs);
        } else {
            seldom(holdNs);
        }
    }

    private static void often(long holdNs) {
        synchronized (LOCK) {
            compute(holdNs);
        }
    }

    private static void seldom(long holdNs) {
        synchronized (LOCK) {
            compute(holdNs);
        }
    }

    private static void compute(long ns) {
        for (long endNs = System.nanoTime() + ns; System.nanoTime() < endNs;) {
            sink++;
        }
    }
}
