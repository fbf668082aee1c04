package workloads;

import java.security.Permission;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadFactory;
import java.util.function.Consumer;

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
        synchronized (lock) {
            queueFor(lock);
            Cast.awaitEnd();
        }
    }

    private static void stage(String name) throws ReflectiveOperationException {
        switch (name) {
        case "running":
            holdInBlock(name, new Running(), Holding::spin);
            break;
        case "sleeping":
            holdInBlock(name, new Sleeping(), Cast::sleep);
            break;
        case "parked":
            holdInBlock(name, new Parked(), () -> Cast.await(new CountDownLatch(1)));
            break;
        case "waiting":
            holdInBlock(name, new Waiting(), Holding::waitOnAnother);
            break;
        case "method":
            Holding instance = new Holding();
            hold(instance, held -> Cast.start(name, () -> instance.inMethod(held)));
            break;
        case "static":
            hold(Holding.class, held -> Cast.start(name, () -> inStaticMethod(held)));
            break;
        case "virtual":
            Object lock = new Virtual();
            ThreadFactory factory = VirtualThreads.factory("virtual-");
            hold(lock, held -> factory.newThread(() -> inBlock(lock, held, Cast::sleep)).start());
            break;
        case "deny":
            denyManagement();
            break;
        default:
            throw new IllegalArgumentException(name);
        }
    }

    private static void holdInBlock(String name, Object lock, Runnable pastime) {
        hold(lock, held -> Cast.start(name, () -> inBlock(lock, held, pastime)));
    }

    private static void hold(Object lock, Consumer<CountDownLatch> startHolder) {
        CountDownLatch held = new CountDownLatch(1);
        startHolder.accept(held);
        Cast.await(held);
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

    static void inBlock(Object lock, CountDownLatch held, Runnable pastime) {
        synchronized (lock) {
            held.countDown();
            pastime.run();
        }
    }

    /** The block further in holds a lock too, but not the one that is waited for. */
    synchronized void inMethod(CountDownLatch held) {
        inBlock(new Object(), held, Cast::sleep);
    }

    static synchronized void inStaticMethod(CountDownLatch held) {
        new Holding().inMethod(held);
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
