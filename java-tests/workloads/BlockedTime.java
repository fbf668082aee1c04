package workloads;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.concurrent.atomic.AtomicLong;

/** Prints the count and the milliseconds that ThreadMXBean gives for the same waits that the agent sees. */
public final class BlockedTime {
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    private static final Object LOCK = new Object();
    private static final AtomicLong WAITS = new AtomicLong();
    private static final AtomicLong BLOCKED_MS = new AtomicLong();

    public static void main(String[] args) {
        THREADS.setThreadContentionMonitoringEnabled(true);
        enter();
        // Long holds: the bean counts whole milliseconds, and includes the time in the agent's callbacks.
        Stage.contend(LOCK, 4, 1000, BlockedTime::enter);
        System.out.println("blocked " + WAITS + " " + BLOCKED_MS);
    }

    static void enter() {
        ThreadInfo before = self();
        synchronized (LOCK) { // @enter
            ThreadInfo after = self();
            WAITS.addAndGet(after.getBlockedCount() - before.getBlockedCount());
            BLOCKED_MS.addAndGet(after.getBlockedTime() - before.getBlockedTime());
        }
    }

    @SuppressWarnings("deprecation") // threadId() replaces getId() only from Java 19.
    private static ThreadInfo self() {
        return THREADS.getThreadInfo(Thread.currentThread().getId());
    }
}
