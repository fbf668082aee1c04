package workloads;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;

/**
 * Contention that stays as it is, for a live view: five threads behind Jammed, three waiting for a semaphore, and one
 * short wait after another for Brief. It answers each line on stdin with "done"; "release" ends all but the semaphore.
 */
public final class Watched {
    static final class Jammed {}

    static final class Brief {}

    private static final String HOLDER = "\u001b[H\u009b漢字漢字漢字漢字漢字漢字漢字漢字漢字漢字\n";
    private static volatile boolean jamming = true;
    private static volatile boolean takingTurns = true;
    private static int work;

    public static void main(String[] args) throws IOException, InterruptedException {
        CountDownLatch jammed = new CountDownLatch(1);
        new Thread(() -> jam(new Jammed(), jammed), HOLDER).start();
        jammed.await();
        Semaphore permits = new Semaphore(1);
        for (int i = 0; i < 4; i++) {
            new Thread(() -> usePermit(permits), "user-" + i).start();
        }
        Thread turns = new Thread(Watched::takeTurns, "turns");
        turns.start();
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            if (line.equals("release")) {
                takingTurns = false;
                turns.join();
                jamming = false;
            }
            System.out.println("done");
        }
        System.exit(0);
    }

    private static void jam(Object lock, CountDownLatch jammed) {
        synchronized (lock) {
            Stage.queue(5, () -> enterJammed(lock));
            jammed.countDown();
            while (jamming) {
                pause(50);
            }
        }
    }

    private static void usePermit(Semaphore permits) {
        permits.acquireUninterruptibly();
        try {
            pause(Long.MAX_VALUE);
        } finally {
            permits.release();
        }
    }

    private static void takeTurns() {
        Object lock = new Brief();
        while (takingTurns) {
            Stage.contend(lock, 1, 2, () -> enterBrief(lock));
            LockSupport.parkNanos(100_000_000);
        }
    }

    private static void enterJammed(Object lock) {
        synchronized (lock) {
            work++;
        }
    }

    private static void enterBrief(Object lock) {
        synchronized (lock) {
            work++;
        }
    }

    private static void pause(long durationMs) {
        try {
            Thread.sleep(durationMs);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }
}
