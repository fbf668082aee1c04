package workloads;

/** Each way of writing "synchronized", with a different number of waits at each. */
public final class Sites {
    static final class Lock {}

    private static final Lock LOCK = new Lock();
    private static final Lock OUTER = new Lock();
    private static int work;

    public static void main(String[] args) {
        Sites sites = new Sites();
        Stage.contend(LOCK, 5, 20, Sites::block);
        Stage.contend(LOCK, 1, 0, Sites::twoBlocks);
        Stage.contend(OUTER, 2, 0, Sites::twoBlocks);
        Stage.contend(sites, 3, 0, sites::instanceMethod);
        Stage.contend(Sites.class, 4, 0, Sites::staticMethod);
    }

    static void block() {
        work++;
        synchronized (LOCK) { // @block
            work++;
        }
    }

    static void twoBlocks() {
        synchronized (OUTER) {    // @outer
            synchronized (LOCK) { // @inner
                work++;
            }
        }
    }

    synchronized void instanceMethod() {
        work++; // @instanceMethod
    }

    static synchronized void staticMethod() {
        work++; // @staticMethod
    }
}
