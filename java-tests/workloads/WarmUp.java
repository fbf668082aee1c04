package workloads;

/** Waits twice at one line before it is compiled, and three times after. Run it with -Xbatch. */
public final class WarmUp {
    private static final Object LOCK = new Object();
    private static int work;

    public static void main(String[] args) {
        Stage.contend(LOCK, 2, 0, WarmUp::hot);
        for (int i = 0; i < 50_000; i++) {
            hot();
        }
        Stage.contend(LOCK, 3, 0, WarmUp::hot);
    }

    static void hot() {
        synchronized (LOCK) { // @hot
            work++;
        }
    }
}
