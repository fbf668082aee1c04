package workloads;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadFactory;

/** Arguments: ROUNDS and BATCH. In each round, BATCH new virtual threads wait once, all at the same time. */
public final class VirtualThreads {
    static final class Lock {}

    private static final Lock LOCK = new Lock();
    private static int work;

    public static void main(String[] args) throws ReflectiveOperationException {
        ThreadFactory factory = factory("virtual-");
        Runnable entry = VirtualThreads::enter;
        // A first run loads classes, whose locks would make a later thread look blocked on ours.
        Thread first = factory.newThread(entry);
        first.start();
        Stage.join(first);

        for (int round = Integer.parseInt(args[0]); round > 0; round--) {
            List<Thread> waiters = new ArrayList<>();
            synchronized (LOCK) {
                for (int i = Integer.parseInt(args[1]); i > 0; i--) {
                    Thread waiter = factory.newThread(entry);
                    waiter.start();
                    awaitBlockedInEnter(waiter);
                    waiters.add(waiter);
                }
            }
            waiters.forEach(Stage::join);
        }
    }

    /** A virtual thread is also BLOCKED while its carrier waits for one of the scheduler's monitors. */
    private static void awaitBlockedInEnter(Thread waiter) {
        StackTraceElement[] stack;
        do {
            Stage.awaitBlocked(waiter);
            stack = waiter.getStackTrace();
        } while (stack.length == 0 || !stack[0].getMethodName().equals("enter") ||
                 waiter.getState() != Thread.State.BLOCKED);
    }

    /** Goes through reflection because the workloads are compiled for Java 8. */
    static ThreadFactory factory(String prefix) throws ReflectiveOperationException {
        Class<?> type = Class.forName("java.lang.Thread$Builder");
        Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
        type.getMethod("name", String.class, long.class).invoke(builder, prefix, 0L);
        return (ThreadFactory)type.getMethod("factory").invoke(builder);
    }

    static void enter() {
        synchronized (LOCK) { // @enter
            work++;
        }
    }
}
