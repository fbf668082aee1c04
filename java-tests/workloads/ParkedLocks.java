package workloads;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.concurrent.locks.StampedLock;

/** Waits for java.util.concurrent locks, and idle waiting that only looks like them. The argument picks the scene. */
public final class ParkedLocks {
    public static final long HOLD_MS = 60;

    private static final ReentrantLock LOCK = new ReentrantLock();
    private static final ReentrantReadWriteLock SHARED = new ReentrantReadWriteLock();
    private static final StampedLock STAMPED = new StampedLock();
    private static final Semaphore PERMITS = new Semaphore(1);
    private static final Object MONITOR = new Object();

    private interface Action {
        void run() throws InterruptedException;
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        switch (args[0]) {
        case "kinds":
            kinds();
            return;
        case "idle":
            idle();
            return;
        case "holder":
            queue("holder", ParkedLocks::holdForEver);
            queue("waiter", ParkedLocks::lock);
            break;
        default:
            cycle(args[0].equals("timed-cycle"));
        }
        System.out.println("ready");
        System.in.read();
    }

    private static Thread start(String name, Action action) {
        Thread thread = new Thread(() -> {
            try {
                action.run();
            } catch (InterruptedException e) {
                // An interrupt is one of the ways in which these waits end.
            }
        }, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    /** A thread counts as waiting only inside the JVM's park, so after the agent has started its clock. */
    private static Thread queue(String name, Action action) {
        Thread thread = start(name, action);
        while (thread.getState() != Thread.State.WAITING && thread.getState() != Thread.State.TIMED_WAITING) {
            Stage.hold(1);
        }
        return thread;
    }

    private static void contend(Action take, Action wait, Action release) throws InterruptedException {
        take.run();
        Thread waiter = queue("waiter", wait);
        Stage.hold(HOLD_MS);
        release.run();
        waiter.join();
    }

    private static void kinds() throws InterruptedException {
        contend(LOCK::lock, ParkedLocks::lock, LOCK::unlock);
        contend(SHARED.writeLock()::lock, ParkedLocks::read, SHARED.writeLock()::unlock);
        contend(SHARED.readLock()::lock, ParkedLocks::write, SHARED.readLock()::unlock);
        contend(STAMPED::writeLock, ParkedLocks::stampedRead, STAMPED::tryUnlockWrite);
        contend(STAMPED::readLock, ParkedLocks::stampedWrite, STAMPED::tryUnlockRead);
        contend(PERMITS::acquire, ParkedLocks::permit, PERMITS::release);
        LOCK.lock();
        start("waiter", ParkedLocks::timeOut).join();
        Thread interrupted = queue("waiter", ParkedLocks::interruptibly);
        Stage.hold(HOLD_MS);
        interrupted.interrupt();
        interrupted.join();
    }

    private static void lock() {
        LOCK.lock(); // @lock
        LOCK.unlock();
    }

    private static void read() {
        SHARED.readLock().lock(); // @read
        SHARED.readLock().unlock();
    }

    private static void write() {
        SHARED.writeLock().lock(); // @write
        SHARED.writeLock().unlock();
    }

    private static void stampedRead() {
        STAMPED.unlock(STAMPED.readLock()); // @stampedRead
    }

    private static void stampedWrite() throws InterruptedException {
        STAMPED.asWriteLock().tryLock(1, TimeUnit.HOURS); // @stampedWrite
    }

    private static void permit() throws InterruptedException {
        PERMITS.acquire(); // @permit
    }

    private static void timeOut() throws InterruptedException {
        LOCK.tryLock(4 * HOLD_MS, TimeUnit.MILLISECONDS); // @timeOut
    }

    private static void interruptibly() throws InterruptedException {
        LOCK.lockInterruptibly(); // @interruptibly
    }

    private static void idle() throws InterruptedException {
        ExecutorService pool = Executors.newFixedThreadPool(4, task -> {
            Thread thread = new Thread(task, "idle-pool");
            thread.setDaemon(true);
            return thread;
        });
        for (int i = 0; i < 4; i++) { // A task for each new thread, so that they never meet at the queue's lock.
            CompletableFuture.runAsync(() -> Stage.hold(5), pool).join();
            Stage.hold(HOLD_MS);
        }
        queue("latch", () -> new CountDownLatch(1).await());
        queue("future", () -> new CompletableFuture<Void>().join());
        queue("plain", () -> LockSupport.parkNanos(Long.MAX_VALUE));
        Condition never = LOCK.newCondition();
        Thread awaiting = queue("condition", () -> {
            LOCK.lock();
            never.await();
        });
        LOCK.lock();
        awaiting.interrupt(); // It now has to queue for the lock.
        Stage.hold(HOLD_MS);
    }

    private static void holdForEver() throws InterruptedException {
        LOCK.lock();
        Thread.sleep(Long.MAX_VALUE);
    }

    private static void cycle(boolean timed) {
        Semaphore go = new Semaphore(0);
        queue("ann", () -> {
            synchronized (MONITOR) {
                while (!go.tryAcquire()) {
                    Thread.sleep(1);
    }
    if (timed) {
        LOCK.tryLock(1, TimeUnit.HOURS);
    } else {
        LOCK.lock();
    }
}
});
Stage.awaitBlocked(start("bob", () -> {
    LOCK.lock();
    synchronized (MONITOR) {
        LOCK.unlock();
    }
}));
go.release();
}
}
