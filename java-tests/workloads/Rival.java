package workloads;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Shares its JVM with another profiler, rival.c, whose library is the argument. On stdin, "start" and "stop" are for
 * that profiler, "contend" makes one wait for a lock, and "parks" prints whether the rival has seen any since last
 * asked.
 */
public final class Rival {
    private static final ReentrantLock LOCK = new ReentrantLock();

    private static native void bind(Class<?> unsafe, boolean own);

    private static native int parks();

    public static void main(String[] args) throws IOException, ClassNotFoundException {
        System.load(args[0]);
        boolean old = System.getProperty("java.version").startsWith("1.");
        Class<?> unsafe = Class.forName(old ? "sun.misc.Unsafe" : "jdk.internal.misc.Unsafe");
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        int seen = 0;
        for (String line = in.readLine(); line != null; line = in.readLine()) {
            if (line.equals("contend")) {
                contend();
            } else if (line.equals("parks")) {
                System.out.println("rival sees parks: " + (parks() > seen));
                seen = parks();
            } else {
                bind(unsafe, line.equals("start"));
            }
            System.out.println("done");
        }
    }

    private static void contend() {
        LOCK.lock();
        Thread waiter = Cast.start("waiter", Rival::enter);
        while (waiter.getState() != Thread.State.WAITING) {
            Stage.hold(1);
        }
        LOCK.unlock();
        Stage.join(waiter);
    }

    static void enter() {
        LOCK.lock();
        LOCK.unlock();
    }
}
