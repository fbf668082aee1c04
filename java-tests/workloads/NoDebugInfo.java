package workloads;

/** Compiled with -g:none, so it has no line table and no source file name. */
public final class NoDebugInfo {
    private static final Object LOCK = new Object();
    private static int work;

    public static void main(String[] args) {
        Stage.contend(LOCK, 2, 0, NoDebugInfo::enter);
    }

    static void enter() {
        synchronized (LOCK) {
            work++;
        }
    }
}
