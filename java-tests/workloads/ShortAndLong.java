package workloads;

/** One long wait, and as many short ones as the argument says, in batches of five. */
public final class ShortAndLong {
    public static final long SHORT_MS = 20;
    public static final long LONG_MS = 600;

    static final class ShortLock {}

    static final class LongLock {}

    private static final ShortLock SHORT_LOCK = new ShortLock();
    private static final LongLock LONG_LOCK = new LongLock();
    private static int work;

    public static void main(String[] args) {
        Stage.contend(LONG_LOCK, 1, LONG_MS, ShortAndLong::longWait);
        for (int left = Integer.parseInt(args[0]); left > 0; left -= 5) {
            Stage.contend(SHORT_LOCK, Math.min(left, 5), SHORT_MS, ShortAndLong::shortWait);
        }
    }

    static void shortWait() {
        synchronized (SHORT_LOCK) { // @short
            work++;
        }
    }

    static void longWait() {
        synchronized (LONG_LOCK) { // @long
            work++;
        }
    }
}
