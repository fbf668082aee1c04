package workloads;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.security.Security;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Has a thread wait for a monitor and one for a lock until a byte comes on stdin. Only then does it name its security
 * overrides, as servers do in code, and print the value that is in force.
 */
public final class LateSettings {
    static final class Lock {}

    private static final Lock MONITOR = new Lock();
    private static final ReentrantLock LOCK = new ReentrantLock();

    /** No lambdas: they would initialise many classes, and hide that the agent does. */
    private static final class Waiter extends Thread {
        private final boolean parks;

        Waiter(boolean parks) {
            this.parks = parks;
            setDaemon(true);
        }

        @Override
        public void run() {
            if (parks) {
                LOCK.lock();
            }
            synchronized (MONITOR) {
                Thread.holdsLock(MONITOR);
            }
        }
    }

    public static void main(String[] args) throws IOException {
        LOCK.lock();
        synchronized (MONITOR) {
            new Waiter(false).start();
            Thread parker = new Waiter(true);
            parker.start();
            while (parker.getState() != Thread.State.WAITING) {
                Thread.yield();
            }
            System.out.println("ready");
            if (System.in.read() < 0) {
                Runtime.getRuntime().halt(0);
            }
        }
        Files.write(Paths.get("late.security"), "networkaddress.cache.ttl=5".getBytes(StandardCharsets.UTF_8));
        System.setProperty("java.security.properties", "late.security");
        System.out.println("ttl=".concat(String.valueOf(Security.getProperty("networkaddress.cache.ttl"))));
    }
}
