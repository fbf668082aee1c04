package workloads;

/** A test gives this class a source map. It has no lambda or inner class, so that SourceFile is its one attribute. */
public final class Mapped implements Runnable {
    /** Puts the attribute's name in the constant pool. */
    public static final String ATTRIBUTE = "SourceDebugExtension";

    /** A test writes the map over this, where Kotlin's annotation would have put it. */
    public static final String COPY = "(no copy)";

    public static final Object LOCK = new Object();
    private static int work;

    @Override
    public void run() {
        enter(); // @call
    }

    private static void enter() {
        synchronized (LOCK) { // @enter
            work++;
        }
    }
}
