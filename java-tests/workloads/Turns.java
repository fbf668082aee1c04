package workloads;

import java.util.concurrent.Semaphore;

/**
 * Two holders take turns to keep one victim waiting, and never wait for the lock themselves. Arguments: MAJOR_MS,
 * MINOR_MS, and the number of holds in a turn of the minor holder.
 */
public final class Turns {
    static final class Lock {}

    private static final Lock LOCK = new Lock();
    private static final Semaphore CUE = new Semaphore(0);
    private static final Semaphore SERVED = new Semaphore(0);
    private static Thread victim;

    public static void main(String[] args) {
        long majorMs = Long.parseLong(args[0]);
        long minorMs = Long.parseLong(args[1]);
        int minorHolds = Integer.parseInt(args[2]);
        victim = Cast.start("victim", () -> {
            while (Cast.goesOn()) {
                CUE.acquireUninterruptibly();
                enter();
                SERVED.release();
            }
        });
        Semaphore majorTurn = new Semaphore(1);
        Semaphore minorTurn = new Semaphore(0);
        Cast.repeat("major", () -> {
            majorTurn.acquireUninterruptibly();
            major(majorMs);
            SERVED.acquireUninterruptibly();
            minorTurn.release();
        });
        Cast.repeat("minor", () -> {
            minorTurn.acquireUninterruptibly();
            for (int i = 0; i < minorHolds; i++) {
                minor(minorMs);
                SERVED.acquireUninterruptibly();
            }
            majorTurn.release();
        });
        Cast.awaitEnd();
    }

    static void major(long millis) {
        synchronized (LOCK) {
            keepWaiting(millis);
        }
    }

    static void minor(long millis) {
        synchronized (LOCK) {
            keepWaiting(millis);
        }
    }

    private static void keepWaiting(long millis) {
        CUE.release();
        Stage.awaitBlocked(victim);
        Stage.hold(millis);
    }

    static void enter() {
        synchronized (LOCK) {
            Thread.holdsLock(LOCK);
        }
    }
}
