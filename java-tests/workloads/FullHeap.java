package workloads;

import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.concurrent.locks.LockSupport;

/**
 * Contends with no room left in the Java heap. Obeys one-letter commands on stdin and answers each line with "done",
 * all without allocating.
 *
 * <pre>
 * o   fill the heap until OutOfMemoryError
 * b   fill it to the brim with no error; needs Epsilon and -XX:-UseTLAB, which make freeMemory exact
 * w   make one more thread, of three, wait until the end
 * f   free the heap
 * m   use ThreadMXBean, which fails for good if one of its classes has failed to initialise
 * </pre>
 */
public final class FullHeap {
    static final class Lock {}

    private static final Lock LOCK = new Lock();
    private static final byte[] DONE = {'d', 'o', 'n', 'e', '\n'};
    private static final Runtime RUNTIME = Runtime.getRuntime();
    private static final long POLL_NS = 1_000_000;

    private static volatile int called;
    private static Object[] ballast;
    private static int work;

    public static void main(String[] args) throws IOException {
        FileInputStream stdin = new FileInputStream(FileDescriptor.in);
        FileOutputStream stdout = new FileOutputStream(FileDescriptor.out);
        Thread[] waiters = new Thread[3];
        // Linking a call allocates, so each is made once while there is room. It is done first, by this thread alone:
        // a wait for a class would set the agent loading its own just as the heap fills.
        awaitState(Thread.currentThread(), Thread.State.RUNNABLE);
        for (int i = 0; i < waiters.length; i++) {
            int turn = i;
            waiters[i] = Cast.start("waiter-" + i, () -> enter(turn));
            awaitState(waiters[i], Thread.State.TIMED_WAITING);
        }
        Thread.State blocked = Thread.State.BLOCKED;
        fillToTheBrim(RUNTIME.maxMemory());
        stdout.write(DONE);
        synchronized (LOCK) {
            for (int command = stdin.read(); command >= 0; command = stdin.read()) {
                if (command == 'o') {
                    overflow();
                } else if (command == 'b') {
                    fillToTheBrim(0);
                } else if (command == 'w') {
                    awaitState(waiters[called++], blocked);
                } else if (command == 'f') {
                    ballast = null;
                    System.gc();
                } else if (command == 'm') {
                    ManagementFactory.getThreadMXBean().dumpAllThreads(false, false);
                } else {
                    stdout.write(DONE);
                }
            }
            ballast = null;
        }
    }

    private static void awaitState(Thread thread, Thread.State state) {
        do {
            LockSupport.parkNanos(POLL_NS);
        } while (thread.getState() != state);
    }

    private static void enter(int turn) {
        while (called <= turn) {
            LockSupport.parkNanos(POLL_NS);
        }
        synchronized (LOCK) { // @enter
            work++;
        }
    }

    private static void overflow() {
        for (int length = 1 << 16; length > 0; length /= 16) {
            try {
                while (true) {
                    grow(length);
                }
            } catch (OutOfMemoryError e) {
                work++;
            }
        }
    }

    private static void fillToTheBrim(long spareBytes) {
        grow(1);
        while (RUNTIME.freeMemory() > spareBytes + 64) {
            grow(RUNTIME.freeMemory() > 1 << 16 ? 1 << 12 : 1);
        }
    }

    private static void grow(int length) {
        Object[] more = new Object[length];
        more[0] = ballast;
        ballast = more;
    }
}
