package workloads;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.reflect.Array;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;

/**
 * One wait at each of thousands of sites, made by locking arrays of ever more dimensions at two lines. It stops for
 * a line of input before and after, and starts and ends no thread in between, so that dumps taken at those two
 * points differ by these waits alone. The line "incident" then stages an ordinary hang.
 */
public final class ManySites {
    private static final Class<?>[] ELEMENTS = {
            boolean.class, byte.class,   char.class, short.class, int.class,  long.class,    float.class, double.class,
            Object.class,  String.class, Byte.class, Short.class, Long.class, Integer.class, Float.class, Double.class};
    private static final int DIMENSIONS = 100;
    public static final int SITES = ELEMENTS.length * DIMENSIONS * 2;

    private static final Semaphore GO = new Semaphore(0);
    private static final Semaphore DONE = new Semaphore(0);
    private static int work;

    public static void main(String[] args) throws IOException {
        List<Object> locks = makeLocks();
        Thread waiter = new Stage.Waiter("waiter", () -> enterAll(locks));
        waiter.start();
        DONE.acquireUninterruptibly();

        BufferedReader stdin = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        System.out.println("ready");
        stdin.readLine();
        for (int i = 0; i < SITES; i++) {
            synchronized (locks.get(i / 2)) {
                GO.release();
                Stage.awaitBlocked(waiter);
            }
            DONE.acquireUninterruptibly();
        }
        System.out.println("done");
        if ("incident".equals(stdin.readLine())) {
            Object incident = new Burst.Incident();
            synchronized (incident) {
                Stage.queue(2, () -> Holding.enter(incident));
                stdin.readLine();
            }
        }
    }

    private static List<Object> makeLocks() {
        List<Object> locks = new ArrayList<>();
        for (Class<?> element : ELEMENTS) {
            for (int dimensions = 1; dimensions <= DIMENSIONS; dimensions++) {
                locks.add(Array.newInstance(element, new int[dimensions]));
            }
        }
        return locks;
    }

    private static void enterAll(List<Object> locks) {
        awaitTurn();
        for (Object lock : locks) {
            synchronized (lock) {
                work++;
            }
            awaitTurn();
            synchronized (lock) {
                work++;
            }
            awaitTurn();
        }
    }

    private static void awaitTurn() {
        DONE.release();
        GO.acquireUninterruptibly();
    }
}
