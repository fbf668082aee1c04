package workloads;

/**
 * One long wait, and as many short ones as the argument says, in batches of five. Nothing can keep a wait short on a
 * busy machine, so it prints "overran" and ends if by its own clock one may have lasted too long.
 */
public final class ShortAndLong {
    public static final long SHORT_MS = 20;
    public static final long LONG_MS = 600;
    public static final long BETWEEN_MS = LONG_MS - 50;

    static final class ShortLock {}

    static final class LongLock {}

    private static final ShortLock SHORT_LOCK = new ShortLock();
    private static final LongLock LONG_LOCK = new LongLock();
    private static int work;

    public static void main(String[] args) {
        boolean staged = isQuicker(2 * LONG_MS, () -> Stage.contend(LONG_LOCK, 1, LONG_MS, ShortAndLong::longWait));
        for (int left = Integer.parseInt(args[0]); staged && left > 0; left -= 5) {
            int count = Math.min(left, 5);
            staged = isQuicker(BETWEEN_MS, () -> Stage.contend(SHORT_LOCK, count, SHORT_MS, ShortAndLong::shortWait));
        }
        System.out.println(staged ? "staged" : "overran");
    }

    private static boolean isQuicker(long millis, Runnable step) {
        long startNs = System.nanoTime();
        step.run();
        return System.nanoTime() - startNs < millis * 1_000_000;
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
