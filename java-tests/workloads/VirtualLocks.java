package workloads;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.concurrent.locks.StampedLock;

/**
 * Virtual threads that wait for locks. Each line of stdin is a command, and is answered with "done".
 *
 * <pre>
 * kinds        one wait of each kind, one after another
 * pinned       a wait by a thread that cannot unmount, and one more that times out
 * idle         waiting that is not for a lock
 * queue N      a virtual thread takes the lock and keeps it, and N more queue for it
 * block N      the same for a monitor
 * release      those go through, and then each waits once more
 * drain        those go through
 * cycle        a deadlock of two locks; timed-cycle: one of its waits has a time-out
 * monitors     a deadlock of two monitors
 * mixed        a deadlock of a lock and a monitor
 * </pre>
 */
public final class VirtualLocks {
    public static final long HOLD_MS = 30;

    static final class Gate {}

    private static final ReentrantLock LOCK = new ReentrantLock(true);
    private static final ReentrantReadWriteLock SHARED = new ReentrantReadWriteLock();
    private static final StampedLock STAMPED = new StampedLock();
    private static final Semaphore PERMITS = new Semaphore(1);
    private static final Gate GATE = new Gate();

    private static final List<Thread> QUEUED = new ArrayList<>();
    private static final CountDownLatch RELEASE = new CountDownLatch(1);
    private static volatile Semaphore again;
    private static ThreadFactory factory;

    interface Action {
        void run() throws InterruptedException;
    }

    /** A class's initialiser is called from native code, which pins its thread on every JDK. */
    private static final class Pinned {
        static {
            useUpPermit();
            lockPinned();
        }

        static void load() {}
    }

    private static final class PinnedWithTimeOut {
        static {
            useUpPermit();
            timeOutPinned();
        }

        static void load() {}
    }

    public static void main(String[] args) throws IOException, InterruptedException, ReflectiveOperationException {
        factory = VirtualThreads.factory("virtual-");
        start("warm-up", () -> Thread.sleep(1)).join();
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        for (String line; (line = input.readLine()) != null;) {
            obey(line.split(" "));
            System.out.println("done");
        }
    }

    private static void obey(String[] words) throws InterruptedException {
        switch (words[0]) {
        case "kinds":
            kinds();
            break;
        case "pinned":
            pinned();
            break;
        case "idle":
            idle();
            break;
        case "queue":
            crowd(Integer.parseInt(words[1]), VirtualLocks::keepLock, VirtualLocks::lock, Thread.State.WAITING);
            break;
        case "block":
            crowd(Integer.parseInt(words[1]), VirtualLocks::keepGate, VirtualLocks::enter, Thread.State.BLOCKED);
            break;
        case "release":
            releaseAndRepeat();
            break;
        case "drain":
            RELEASE.countDown();
            QUEUED.forEach(Stage::join);
            break;
        case "cycle":
        case "timed-cycle":
            cycle(new ReentrantLock(), new ReentrantLock(), words[0].equals("timed-cycle"));
            break;
        case "monitors":
            cycle(new Tangles.A(), new Tangles.B(), false);
            break;
        case "mixed":
            cycle(new Tangles.A(), new ReentrantLock(), false);
            break;
        default:
            throw new IllegalArgumentException(words[0]);
        }
    }

    private static Thread start(String name, Action action) {
        Thread thread = factory.newThread(() -> {
            try {
                action.run();
            } catch (InterruptedException e) {
                // An interrupt is one of the ways in which these waits end.
            }
        });
        thread.setName(name);
        thread.start();
        return thread;
    }

    /** A thread that unmounts counts as waiting only after the agent has started its clock. */
    private static Thread queue(String name, Action action) {
        Thread thread = start(name, action);
        Stage.awaitWaiting(thread);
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
        contend(LOCK::lock, VirtualLocks::lock, LOCK::unlock);
        contend(SHARED.writeLock()::lock, VirtualLocks::read, SHARED.writeLock()::unlock);
        contend(SHARED.readLock()::lock, VirtualLocks::write, SHARED.readLock()::unlock);
        contend(STAMPED::readLock, VirtualLocks::stampedWrite, STAMPED::tryUnlockRead);
        contend(PERMITS::acquire, VirtualLocks::permit, PERMITS::release);
        LOCK.lock();
        start("waiter", VirtualLocks::timeOut).join();
        Thread interrupted = queue("waiter", VirtualLocks::interruptibly);
        Stage.hold(HOLD_MS);
        interrupted.interrupt();
        interrupted.join();
        LOCK.unlock();
    }

    private static void pinned() throws InterruptedException {
        LOCK.lock();
        start("waiter", PinnedWithTimeOut::load).join();
        Thread waiter = start("waiter", Pinned::load);
        while (waiter.getState() != Thread.State.WAITING) {
            Stage.hold(1);
        }
        Stage.hold(HOLD_MS);
        LOCK.unlock();
        waiter.join();
    }

    /** The scheduler may have left the carrier a permit, which would end a park at once and so make two of one. */
    private static void useUpPermit() {
        Stage.hold(HOLD_MS);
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

    private static void stampedWrite() throws InterruptedException {
        STAMPED.asWriteLock().tryLock(1, TimeUnit.HOURS); // @stampedWrite
    }

    private static void permit() throws InterruptedException {
        PERMITS.tryAcquire(1, TimeUnit.HOURS); // @permit
    }

    private static void timeOut() throws InterruptedException {
        LOCK.tryLock(10 * HOLD_MS, TimeUnit.MILLISECONDS); // @timeOut
    }

    private static void interruptibly() throws InterruptedException {
        LOCK.lockInterruptibly(); // @interruptibly
    }

    private static void lockPinned() {
        LOCK.lock(); // @lockPinned
        LOCK.unlock();
    }

    private static void timeOutPinned() {
        try {
            LOCK.tryLock(10 * HOLD_MS, TimeUnit.MILLISECONDS); // @timeOutPinned
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    private static void again() {
        LOCK.lock(); // @again
        LOCK.unlock();
    }

    private static void enter() {
        synchronized (GATE) { // @enter
            Thread.holdsLock(GATE);
        }
    }

    private static void idle() throws InterruptedException {
        queue("latch", () -> new CountDownLatch(1).await());
        queue("future", () -> new CompletableFuture<Void>().join());
        queue("plain", () -> LockSupport.parkNanos(Long.MAX_VALUE));
        queue("sleep", () -> Thread.sleep(Long.MAX_VALUE));
        start("yield", Thread::yield).join();
        Lock lock = new ReentrantLock();
        Condition never = lock.newCondition();
        Thread awaiting = queue("condition", () -> {
            lock.lock();
            never.await();
        });
        lock.lock();
        awaiting.interrupt(); // It now has to queue for the lock.
        Stage.hold(HOLD_MS);
    }

    private static void keepLock() throws InterruptedException {
        LOCK.lock();
        RELEASE.await();
        LOCK.unlock();
    }

    private static void keepGate() throws InterruptedException {
        synchronized (GATE) {
            RELEASE.await();
        }
    }

    private static void crowd(int count, Action keep, Action wait, Thread.State state) {
        queue("holder", keep);
        for (int i = 0; i < count; i++) {
            QUEUED.add(start("waiter-" + i, () -> {
                wait.run();
                if (again != null) {
                    while (!again.tryAcquire()) {
                        Thread.sleep(1);
                    }
                    again();
                }
            }));
        }
        for (Thread thread : QUEUED) {
            while (thread.getState() != state) {
                Stage.hold(1);
            }
        }
    }

    private static void releaseAndRepeat() {
        again = new Semaphore(0);
        RELEASE.countDown();
        for (Thread thread : QUEUED) {
            while (thread.getState() != Thread.State.TIMED_WAITING) {
                Stage.hold(1);
            }
        }
        LOCK.lock();
        again.release(QUEUED.size());
        for (Thread thread : QUEUED) {
            while (!LOCK.hasQueuedThread(thread) || thread.getState() != Thread.State.WAITING) {
                Stage.hold(1);
            }
        }
        LOCK.unlock();
        QUEUED.forEach(Stage::join);
    }

    private static void cycle(Object first, Object second, boolean timed) {
        CountDownLatch bothHold = new CountDownLatch(2);
        CountDownLatch bothGoOn = new CountDownLatch(2);
        Action meet = () -> {
            bothHold.countDown();
            bothHold.await();
            bothGoOn.countDown();
        };
        Thread ann = start("ann", () -> take(first, false, () -> {
                               meet.run();
                               take(second, timed, null);
                           }));
        Thread bob = start("bob", () -> take(second, false, () -> {
                               meet.run();
                               take(first, false, null);
                           }));
        Cast.await(bothGoOn);
        for (Thread thread : Arrays.asList(ann, bob)) {
            while (thread.getState() == Thread.State.RUNNABLE) {
                Stage.hold(1);
            }
        }
    }

    private static void take(Object lock, boolean timed, Action then) throws InterruptedException {
        if (!(lock instanceof Lock)) {
            synchronized (lock) {
                then.run();
            }
        } else if (timed) {
            ((Lock)lock).tryLock(1, TimeUnit.HOURS);
        } else {
            ((Lock)lock).lock();
            then.run();
        }
    }
}
