package workloads;

import java.security.Permission;
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;

/** Each argument stages a holder, in a thread of that name, that never lets go of a lock that another waits for. */
public final class Holding {
    static final class Running {}

    static final class Native {}

    static final class Sleeping {}

    static final class Parked {}

    static final class Waiting {}

    static final class Virtual {}

    private static volatile long spins;

    public static void main(String[] args) throws ReflectiveOperationException {
        for (String name : args) {
            stage(name);
        }
        Object lock = new Native();
        Thread main = Thread.currentThread();
        synchronized (lock) {
            Cast.start("usher", () -> queueOnceReading(main, lock));
            Cast.readToEnd();
        }
    }

    /** Nobody waits before a holder has settled, so that every sample finds it in the same state. */
    private static void queueOnceReading(Thread holder, Object lock) {
        while (Arrays.stream(holder.getStackTrace()).noneMatch(frame -> frame.getMethodName().equals("readBytes"))) {
            Stage.hold(1);
        }
        queueFor(lock);
        System.out.println("ready");
    }

    private static void stage(String name) throws ReflectiveOperationException {
        switch (name) {
        case "running":
            Object spunOn = new Running();
            Cast.start(name, () -> inBlock(spunOn, Holding::spin));
            while (spins == 0) {
                Stage.hold(1);
            }
            queueFor(spunOn);
            break;
        case "sleeping":
            holdInBlock(name, new Sleeping(), Cast::sleep);
            break;
        case "parked":
            holdInBlock(name, new Parked(), Holding::park);
            break;
        case "waiting":
            holdInBlock(name, new Waiting(), Holding::waitOnAnother);
            break;
        case "method":
            Holding instance = new Holding();
            hold(instance, Cast.start(name, instance::inMethod));
            break;
        case "static":
            hold(Holding.class, Cast.start(name, Holding::inStaticMethod));
            break;
        case "virtual":
            Object lock = new Virtual();
            Thread holder = VirtualThreads.factory("virtual-").newThread(() -> inBlock(lock, Holding::park));
            holder.start();
            hold(lock, holder);
            break;
        case "deny":
            denyManagement();
            break;
        default:
            throw new IllegalArgumentException(name);
        }
    }

    private static void holdInBlock(String name, Object lock, Runnable pastime) {
        hold(lock, Cast.start(name, () -> inBlock(lock, pastime)));
    }

    private static void hold(Object lock, Thread holder) {
        Stage.awaitWaiting(holder);
        queueFor(lock);
    }

    private static void queueFor(Object lock) {
        Stage.queue(1, () -> enter(lock));
    }

    static void enter(Object lock) {
        synchronized (lock) {
            Thread.holdsLock(lock);
        }
    }

    static void inBlock(Object lock, Runnable pastime) {
        synchronized (lock) {
            pastime.run();
        }
    }

    /** The block further in holds a lock too, but not the one that is waited for. */
    synchronized void inMethod() {
        inBlock(new Object(), Cast::sleep);
    }

    static synchronized void inStaticMethod() {
        new Holding().inMethod();
    }

    private static void park() {
        Cast.await(new CountDownLatch(1));
    }

    private static void spin() {
        while (++spins % (1 << 24) != 0 || Cast.goesOn()) {
            continue;
        }
    }

    private static void waitOnAnother() {
        Object another = new Object();
        synchronized (another) {
            try {
                while (Cast.goesOn()) {
                    another.wait();
                }
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
        }
    }

    private static void denyManagement() {
        System.setSecurityManager(new SecurityManager() {
            @Override
            public void checkPermission(Permission permission) {
                if (permission.getClass().getName().equals("java.lang.management.ManagementPermission")) {
                    throw new SecurityException(permission.toString());
                }
            }
        });
    }
}
