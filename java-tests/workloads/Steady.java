package workloads;

import java.io.IOException;

/** Contends until its input ends, and prints nothing, so it runs on when its stdout and stderr are full. */
public final class Steady {
    static final class Lock {}

    private static final Lock LOCK = new Lock();
    private static int work;

    public static void main(String[] args) throws IOException {
        new Stage.Waiter("holder", Steady::contend).start();
        System.in.read();
    }

    private static void contend() {
        while (true) {
            Stage.contend(LOCK, 2, 0, Steady::enter);
        }
    }

    static void enter() {
        synchronized (LOCK) {
            work++;
        }
    }
}
