package workloads;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;

/**
 * More waits than the stack budget allows, three in four of them through often(). After a line of input it holds the
 * lock while one thread waits through rare() and another at a new site, until the input ends.
 */
public final class StackStorm {
    private static final Object LOCK = new Object();
    private static final Object OTHER = new Object();

    public static void main(String[] args) throws IOException {
        for (int i = 0; i < 8; i++) {
            new Stage.Waiter("storm-" + i, StackStorm::storm).start();
        }
        BufferedReader stdin = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        stdin.readLine();
        Stage.contend(OTHER, 1, 0, StackStorm::elsewhere);
        synchronized (LOCK) {
            new Stage.Waiter("rare", StackStorm::rare).start();
            System.out.println("done");
            stdin.readLine();
        }
    }

    private static void storm() {
        while (true) {
            if (ThreadLocalRandom.current().nextInt(4) > 0) {
                often();
            } else {
                seldom();
            }
        }
    }

    private static void often() {
        enter();
    }

    private static void seldom() {
        enter();
    }

    private static void rare() {
        enter();
    }

    private static void enter() {
        synchronized (LOCK) {
            LockSupport.parkNanos(1000);
        }
        LockSupport.parkNanos(1000);
    }

    private static void elsewhere() {
        synchronized (OTHER) {
            Thread.yield();
        }
    }
}
