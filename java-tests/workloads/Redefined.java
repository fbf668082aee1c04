package workloads;

/** java.mk makes two more versions: one 100 lines further down, and one 200 lines down with more code. */
public final class Redefined {
    static final class Lock {}

    static final Lock LOCK = new Lock();
    private static int work;

    private Redefined() {}

    static void enter() {
        // @insert
        synchronized (LOCK) { // @enter
            work++;
        }
    }

    static void hold(Runnable task) {
        // @insert
        synchronized (LOCK) {
            task.run();
        }
    }
}
