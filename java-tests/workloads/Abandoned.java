package workloads;

import java.util.concurrent.CountDownLatch;

/**
 * A thread enters a monitor through JNI and exits without leaving it. The argument is the path of abandoned.c's
 * library.
 */
public final class Abandoned {
    static final class Lock {}

    private static final Lock LOCK = new Lock();

    private static native void monitorEnter(Object lock);

    public static void main(String[] args) {
        System.load(args[0]);
        CountDownLatch held = new CountDownLatch(1);
        CountDownLatch queued = new CountDownLatch(1);
        Thread owner = Cast.start("owner", () -> {
            monitorEnter(LOCK);
            held.countDown();
            Cast.await(queued);
        });
        Cast.await(held);
        // The waiter comes first: a thread started later could get the owner's address, and with it the monitor.
        Stage.queue(1, Abandoned::enter);
        queued.countDown();
        Stage.join(owner);
        Cast.awaitEnd();
    }

    static void enter() {
        synchronized (LOCK) {
            Thread.holdsLock(LOCK);
        }
    }
}
