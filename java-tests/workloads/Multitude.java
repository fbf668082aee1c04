package workloads;

import java.util.Arrays;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/**
 * Makes COUNT waits at one site, BATCH at a time, with a line of output every 10,000. Arguments: KIND, COUNT
 * and BATCH. With "distinct", no two waits share a stack, a thread name or a lock. With "virtual", no two share a
 * thread; "pinned" is the same for JDKs on which a blocked virtual thread keeps its carrier.
 */
public final class Multitude {
    static final class Lock {}

    private static final int STACK_BITS = 20;
    private static final AtomicInteger ARRIVED = new AtomicInteger();
    private static final AtomicInteger SERVED = new AtomicInteger();
    private static volatile Lock[] locks = {new Lock()};
    private static volatile int released;
    private static boolean pinned;
    private static int work;

    public static void main(String[] args) throws ReflectiveOperationException {
        int count = Integer.parseInt(args[1]);
        int batch = Integer.parseInt(args[2]);
        pinned = args[0].equals("pinned");
        ThreadFactory virtual = pinned || args[0].equals("virtual") ? VirtualThreads.factory("virtual-") : null;
        Thread[] waiters = new Thread[batch];
        for (int i = 0; i < batch && virtual == null; i++) {
            int index = i;
            waiters[i] = new Stage.Waiter("waiter", () -> serve(index, batch));
            waiters[i].start();
        }
        for (int done = 0; done < count; done += batch) {
            if (virtual == null) {
                locks = new Lock[batch];
                Arrays.setAll(locks, i -> new Lock());
            }
            int end = done + batch;
            holdAll(0, () -> queue(waiters, virtual, end));
            await(SERVED, end);
            if (end / 10_000 > done / 10_000) {
                System.out.println("waits " + end);
            }
        }
    }

    private static void holdAll(int index, Runnable meanwhile) {
        if (index == locks.length) {
            meanwhile.run();
            return;
        }
        synchronized (locks[index]) {
            holdAll(index + 1, meanwhile);
        }
    }

    private static void queue(Thread[] waiters, ThreadFactory virtual, int end) {
        released = end;
        for (int i = 0; i < waiters.length; i++) {
            if (virtual == null) {
                LockSupport.unpark(waiters[i]);
            } else {
                waiters[i] = virtual.newThread(() -> enter(locks[0]));
                waiters[i].start();
            }
            // JDK 21 is sure to wake a carrier only for the first thread in its queue, and that carrier will block.
            if (pinned) {
                await(ARRIVED, end - waiters.length + i + 1);
            }
        }
        // Once it has arrived, a thread can block on nothing but its lock.
        await(ARRIVED, end);
        for (Thread waiter : waiters) {
            Stage.awaitBlocked(waiter);
        }
    }

    private static void await(AtomicInteger counter, int value) {
        while (counter.get() < value) {
            LockSupport.parkNanos(20_000);
        }
    }

    private static void serve(int index, int batch) {
        for (int number = index;; number += batch) {
            while (released <= number) {
                LockSupport.park();
            }
            Thread.currentThread().setName(name(number));
            descend(number, STACK_BITS, locks[index]);
        }
    }

    /** In letters, because the agent folds names that differ by a number. */
    private static String name(int number) {
        StringBuilder name = new StringBuilder("waiter-");
        for (int rest = number; rest > 0; rest /= 26) {
            name.append((char)('a' + rest % 26));
        }
        return name.toString();
    }

    /** Each bit picks one of two lines, so the stack spells the number. */
    private static void descend(int number, int bits, Lock lock) {
        if (bits == 0) {
            enter(lock);
        } else if (number % 2 == 0) {
            descend(number / 2, bits - 1, lock);
        } else {
            descend((number - 1) / 2, bits - 1, lock);
        }
    }

    static void enter(Lock lock) {
        ARRIVED.incrementAndGet();
        synchronized (lock) {
            work++;
        }
        SERVED.incrementAndGet();
    }
}
