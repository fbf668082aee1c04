package workloads;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/**
 * Stages contention whose count is exact and whose length has a known minimum.
 *
 * <p>HotSpot marks a thread BLOCKED just before it posts MonitorContendedEnter. From then on both events are
 * certain, which is enough for counting, but the agent may not have started its clock. Where that matters,
 * {@link Waiter#awaitQueued} also waits until the kernel has put the thread to sleep or, on Windows,
 * until the thread is seen outside the agent.
 */
final class Stage {
    private static final long POLL_NS = 20_000;

    static {
        if (File.separatorChar == '\\') { // Loading it later would lengthen the first hold.
            ManagementFactory.getThreadMXBean().getThreadInfo(1, 1);
        }
    }

    private Stage() {}

    /** Makes each of count threads run entry, which must lock the lock once, and wait at least holdMs for it. */
    static void contend(Object lock, int count, long holdMs, Runnable entry) {
        List<Waiter> waiters;
        synchronized (lock) {
            waiters = queue(count, entry);
            hold(holdMs);
        }
        waiters.forEach(Stage::join);
    }

    /** Returns count threads, named waiter-N, that are queued in entry for a lock that the caller holds. */
    static List<Waiter> queue(int count, Runnable entry) {
        List<Waiter> waiters = new ArrayList<>();
        for (int i = 1; i <= count; i++) {
            Waiter waiter = new Waiter("waiter-" + i, entry);
            waiter.start();
            waiter.awaitQueued();
            waiters.add(waiter);
        }
        return waiters;
    }

    static void awaitBlocked(Thread thread) {
        while (thread.getState() != Thread.State.BLOCKED) {
            if (!thread.isAlive()) {
                throw new IllegalStateException(thread + " ended without blocking");
            }
            LockSupport.parkNanos(POLL_NS);
        }
    }

    /** Until the thread sleeps, parks or is in Object.wait. */
    static void awaitWaiting(Thread thread) {
        while (thread.getState() != Thread.State.WAITING && thread.getState() != Thread.State.TIMED_WAITING) {
            if (!thread.isAlive()) {
                throw new IllegalStateException(thread + " ended without waiting");
            }
            LockSupport.parkNanos(POLL_NS);
        }
    }

    /** Gives a wait its length. Never used to put events in order. */
    static void hold(long millis) {
        long endNs = System.nanoTime() + millis * 1_000_000;
        while (endNs - System.nanoTime() > 0) {
            LockSupport.parkNanos(endNs - System.nanoTime());
        }
    }

    static void join(Thread thread) {
        try {
            thread.join();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    /** A daemon thread that can tell when the agent has seen it block. */
    static final class Waiter extends Thread {
        /** A thread can also sleep for a moment inside the agent's callback, on a lock of the JVM. */
        private static final int SIGHTINGS = 3;

        private static final boolean WINDOWS = File.separatorChar == '\\';

        private volatile File kernelState;

        Waiter(String name, Runnable entry) {
            super(entry, name);
            setDaemon(true);
        }

        @Override
        public void run() {
            try {
                kernelState = WINDOWS ? null : Paths.get("/proc/thread-self/stat").toRealPath().toFile();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            super.run();
        }

        void awaitQueued() {
            int sightings = 0;
            while (sightings < SIGHTINGS) {
                awaitBlocked(this);
                hold(1);
                sightings =
                        (WINDOWS ? isOutsideAgent() : isAsleep()) && getState() == State.BLOCKED ? sightings + 1 : 0;
            }
        }

        /**
         * Windows has no /proc. Asking for a frame brings a safepoint, which a thread that has just turned BLOCKED
         * cannot pass on its way to the agent's callback; and in the callback it counts as being in native code.
         */
        private boolean isOutsideAgent() {
            hold(2);
            ThreadInfo info = ManagementFactory.getThreadMXBean().getThreadInfo(getId(), 1);
            return info != null && info.getThreadState() == State.BLOCKED && !info.isInNative();
        }

        private boolean isAsleep() {
            if (kernelState == null) {
                return false;
            }
            try (RandomAccessFile file = new RandomAccessFile(kernelState, "r")) {
                String stat = file.readLine();
                return stat.startsWith(") S", stat.lastIndexOf(')'));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
