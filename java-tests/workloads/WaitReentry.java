package workloads;

import java.util.concurrent.CountDownLatch;

/** One wait() that times out while another thread holds its monitor. */
public final class WaitReentry {
    static final class Lock {}

    private static final Lock LOCK = new Lock();
    private static final CountDownLatch INSIDE = new CountDownLatch(1);
    private static boolean done;

    public static void main(String[] args) throws InterruptedException {
        Stage.Waiter waiter = new Stage.Waiter("poller", WaitReentry::poll);
        waiter.start();
        INSIDE.await();
        synchronized (LOCK) {
            done = true;
            waiter.awaitQueued();
        }
        waiter.join();
    }

    static void poll() {
        synchronized (LOCK) {
            INSIDE.countDown();
            try {
                while (!done) {
                    LOCK.wait(20); // @wait
                }
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
        }
    }
}
