package workloads;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadFactory;

/** COUNT virtual threads queue for one monitor at once, and drain. Then comes an ordinary hang on another. */
public final class Burst {
    static final class Gate {}

    static final class Incident {}

    private static final Gate GATE = new Gate();

    public static void main(String[] args) throws ReflectiveOperationException {
        Thread[] threads = new Thread[Integer.parseInt(args[0])];
        CountDownLatch arrived = new CountDownLatch(threads.length);
        ThreadFactory factory = VirtualThreads.factory("virtual-");
        synchronized (GATE) {
            for (int i = 0; i < threads.length; i++) {
                threads[i] = factory.newThread(() -> pass(arrived));
                threads[i].start();
            }
            Cast.await(arrived);
            for (Thread thread : threads) {
                Stage.awaitBlocked(thread);
            }
        }
        for (Thread thread : threads) {
            Stage.join(thread);
        }
        Object incident = new Incident();
        synchronized (incident) {
            Stage.queue(2, () -> Holding.enter(incident));
            Cast.awaitEnd();
        }
    }

    static void pass(CountDownLatch arrived) {
        arrived.countDown();
        synchronized (GATE) {
            Thread.holdsLock(GATE);
        }
    }
}
