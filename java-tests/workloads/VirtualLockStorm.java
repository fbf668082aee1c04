package workloads;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Virtual threads switch in every way at once: they wait for a lock with and without a time-out, and inside a monitor,
 * which pins them on JDK 21; they yield, are interrupted, start and end. Prints "ready". A line on stdin ends the JVM
 * with status 7 in the midst of it; the end of stdin lets all threads finish, which they can only if none hangs.
 */
public final class VirtualLockStorm {
    private static final ReentrantLock LOCK = new ReentrantLock();
    private static final ReentrantLock INNER = new ReentrantLock();
    private static final Object MONITOR = new Object();
    private static final List<Thread> THREADS = new ArrayList<>();
    private static volatile boolean done;

    public static void main(String[] args) throws IOException, ReflectiveOperationException {
        ThreadFactory virtual = VirtualThreads.factory("virtual-");
        for (int i = 0; i < 4; i++) {
            repeat(virtual, VirtualLockStorm::lock);
            repeat(virtual, VirtualLockStorm::timeOut);
        }
        repeat(virtual, VirtualLockStorm::lockInMonitor);
        repeat(virtual, VirtualLockStorm::lockInMonitor);
        repeat(virtual, Thread::yield);
        Thread[] targets = THREADS.toArray(new Thread[0]);
        for (int i = 0; i < 2; i++) {
            repeat(Thread::new, () -> {
                for (Thread target : targets) {
                    target.interrupt();
                }
                Thread.yield();
            });
        }
        repeat(Thread::new, VirtualLockStorm::holdInner);
        repeat(Thread::new, () -> {
            Thread brief = virtual.newThread(VirtualLockStorm::lock);
            brief.start();
            Stage.join(brief);
        });
        System.out.println("ready");
        if (System.in.read() >= 0) {
            System.exit(7);
        }
        done = true;
        THREADS.forEach(Stage::join);
        System.out.println("done");
    }

    private static void repeat(ThreadFactory factory, VirtualLocks.Action step) {
        Thread thread = factory.newThread(() -> {
            while (!done && Cast.goesOn()) {
                try {
                    step.run();
                } catch (InterruptedException e) {
                    Thread.yield();
                }
            }
        });
        THREADS.add(thread);
        thread.start();
    }

    /** Yielding with the lock held makes the others park. */
    private static void lock() {
        LOCK.lock(); // @lock
        Thread.yield();
        LOCK.unlock();
        Thread.yield();
    }

    private static void timeOut() throws InterruptedException {
        if (LOCK.tryLock(200, TimeUnit.MICROSECONDS)) { // @timeOut
            LOCK.unlock();
        }
        Thread.yield();
    }

    /** Only a platform thread competes for this lock, so that pinned carriers never wait for an unmounted holder. */
    private static void lockInMonitor() throws InterruptedException {
        synchronized (MONITOR) {
            INNER.lock(); // @lockInMonitor
            INNER.unlock();
            MONITOR.wait(0, 1);
        }
        Thread.yield();
    }

    private static void holdInner() {
        INNER.lock();
        Stage.hold(1);
        INNER.unlock();
        Stage.hold(1);
    }
}
