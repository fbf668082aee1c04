package workloads;

/** One wait on each kind of object whose name the JVM spells in a way that people do not. */
public final class Names {
    static final class Größe𝒳 {}

    private static int work;

    public static void main(String[] args) {
        Runnable lambda = () -> work++;
        for (Object lock : new Object[] {new int[0], new String[0][0], int[].class, lambda}) {
            Stage.contend(lock, 1, 0, () -> enter(lock));
        }
        Object lock = new Größe𝒳();
        Stage.contend(lock, 1, 0, () -> {
            Thread.currentThread().setName("fil \"é\"\t🔒");
            enter𝒴(lock);
        });
    }

    static void enter(Object lock) {
        synchronized (lock) { // @enter
            work++;
        }
    }

    static void enter𝒴(Object lock) {
        synchronized (lock) { // @supplementary
            work++;
        }
    }
}
