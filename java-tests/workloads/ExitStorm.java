package workloads;

import java.io.IOException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadFactory;

/**
 * Threads, old and new, fight over a few locks, and have a wait that never ends among them. Prints "ready". Then
 * "exit MS" and "halt MS" end the JVM with status 7 after that long, and "stay 0" waits for stdin to be closed. With a
 * third argument, half of the threads are virtual.
 */
public final class ExitStorm {
    static final class Lock {}

    static final class Stuck {}

    private static final Lock[] LOCKS = {new Lock(), new Lock()};
    private static final Stuck STUCK = new Stuck();
    private static final int THREADS = 6;
    private static int work;

    public static void main(String[] args) throws IOException, ReflectiveOperationException {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        ThreadFactory other = args.length > 2 ? VirtualThreads.factory("virtual-") : ExitStorm::daemon;
        synchronized (STUCK) {
            Stage.queue(1, ExitStorm::getStuck);
            CountDownLatch started = new CountDownLatch(THREADS);
            synchronized (LOCKS[0]) {
                Stage.queue(1, () -> enter(0));
            }
            for (int i = 0; i < THREADS; i++) {
                (i % 2 == 0 ? daemon(() -> fight(started)) : other.newThread(() -> fight(started))).start();
            }
            Cast.repeat("spawner", () -> Stage.join(Cast.start("brief", () -> enter(0))));
            Cast.await(started);
            System.out.println("ready");
            Stage.hold(Long.parseLong(args[1]));
            if (args[0].equals("halt")) {
                Runtime.getRuntime().halt(7);
            }
            System.exit(args[0].equals("exit") ? 7 : System.in.read() + 1);
        }
    }

    private static Thread daemon(Runnable task) {
        return new Stage.Waiter("platform", task);
    }

    private static void fight(CountDownLatch started) {
        started.countDown();
        for (int i = 0; Cast.goesOn(); i++) {
            enter(i / 16 % LOCKS.length);
            if (i % 16 == 0) {
                Stage.hold(1);
            }
        }
    }

    /** Yielding with the lock held makes the others block rather than win it by spinning. */
    private static void enter(int index) {
        synchronized (LOCKS[index]) {
            work++;
            Thread.yield();
        }
    }

    private static void getStuck() {
        synchronized (STUCK) {
            work++;
        }
    }
}
