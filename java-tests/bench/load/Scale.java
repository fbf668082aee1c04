package bench.load;

import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/**
 * Stages waits as fast as two threads can, spread over many sites, stacks, threads or instances, or at some number of
 * frames; or with the waiter blocked for some "micros" each time. Arguments: which of these, how many, and the number
 * of waits. "sites" needs the class ScaleSites, which the benchmark generates.
 */
public final class Scale {
    private static volatile Object offered;
    private static volatile Thread chosen;
    private static volatile int taken;

    private Scale() {}

    /** One line for each site. */
    public interface Sites {
        void enter(int site, Object lock);
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        String kind = args[0];
        int count = Integer.parseInt(args[1]);
        Thread[] waiters = new Thread[kind.equals("threads") ? count : 1];
        Consumer<Object> entry = entryFor(kind, count);
        for (int i = 0; i < waiters.length; i++) {
            waiters[i] = new Thread(null, () -> serve(entry, waiters.length > 1), "waiter-" + i, 256 << 10);
            waiters[i].setDaemon(true);
            waiters[i].start();
        }
        Object lock = new Object();
        for (int i = 0, waits = Integer.parseInt(args[2]); i < waits; i++) {
            lock = kind.equals("instances") && i % (waits / count) == 0 ? new Object() : lock;
            stage(lock, waiters[i % waiters.length], i, kind.equals("micros") ? count * 1000L : 0);
        }
    }

    private static Consumer<Object> entryFor(String kind, int count) throws ReflectiveOperationException {
        if (kind.equals("sites")) {
            Sites sites = (Sites)Class.forName("ScaleSites").getConstructor().newInstance();
            return lock -> sites.enter(taken % count, lock);
        }
        return lock -> descend(kind.equals("frames") ? count : 55, kind.equals("stacks") ? taken % count : 0, lock);
    }

    /** Each bit of the path picks one of two lines. */
    private static void descend(int depth, int path, Object lock) {
        if (depth == 0) {
            synchronized (lock) {
                chosen = null;
            }
        } else if (path % 2 == 0) {
            descend(depth - 1, path / 2, lock);
        } else {
            descend(depth - 1, path / 2, lock);
        }
    }

    private static void stage(Object lock, Thread waiter, int round, long holdNs) {
        synchronized (lock) {
            offered = lock;
            chosen = waiter;
            LockSupport.unpark(waiter);
            while (waiter.getState() != Thread.State.BLOCKED) {
                Thread.yield();
            }
            for (long startNs = System.nanoTime(); System.nanoTime() - startNs < holdNs;) {
                // Long enough for the waiter to go to sleep in the kernel.
            }
        }
        while (taken == round) {
            Thread.yield();
        }
    }

    private static void serve(Consumer<Object> entry, boolean park) {
        while (true) {
            if (chosen == Thread.currentThread()) {
                entry.accept(offered);
                chosen = null;
                taken++;
            } else if (park) {
                LockSupport.park();
            }
        }
    }
}
