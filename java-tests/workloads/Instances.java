package workloads;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;

/** Contention that differs in which objects are locked, and in how the code reaches them. The argument picks one. */
public final class Instances {
    public static final int COOL = 100;
    public static final int HOT_WAITS = 10;

    static final class Lock {}

    private static final Lock SHARED = new Lock();
    private final Lock own = new Lock();
    private final Lock spare = new Lock();
    private static int work;

    public static void main(String[] args) {
        switch (args[0]) {
        case "hot":
            hotAmongCool();
            break;
        case "fields":
            Instances owner = new Instances();
            Stage.contend(SHARED, 1, 0, Instances::viaStatic);
            Stage.contend(owner.own, 1, 0, owner::viaInstance);
            Stage.contend(owner.spare, 1, 0, () -> owner.viaChoice(false));
            break;
        case "shared":
            Lock other = new Lock();
            Stage.contend(SHARED, 2, 0, Instances::viaStatic);
            Stage.contend(SHARED, 5, 0, () -> enter(SHARED));
            Stage.contend(SHARED, 3, 0, () -> enter(SHARED));
            Stage.contend(other, 1, 0, () -> enterElsewhere(other));
            break;
        case "dropped":
            WeakReference<Lock> lock = contendUntilTold();
            for (int i = 0; i < 50 && lock.get() != null; i++) {
                System.gc();
                Stage.hold(20);
            }
            System.out.println(lock.get() == null ? "collected" : "kept alive");
            break;
        default:
            throw new IllegalArgumentException(args[0]);
        }
    }

    private static void hotAmongCool() {
        Lock hot = new Lock();
        List<Lock> all = new ArrayList<>();
        for (int round = 0; round < HOT_WAITS; round++) {
            for (int i = 0; i < COOL / HOT_WAITS; i++) {
                Lock cool = new Lock();
                all.add(cool);
                Stage.contend(cool, 1, 0, () -> enter(cool));
            }
            Stage.contend(hot, 1, 50, () -> enter(hot));
            System.gc();
        }
        System.out.println("hot " + System.identityHashCode(hot) + " among " + all.size());
    }

    private static WeakReference<Lock> contendUntilTold() {
        Lock lock = new Lock();
        List<Stage.Waiter> waiters;
        synchronized (lock) {
            waiters = Stage.queue(2, () -> enter(lock));
            Cast.awaitEnd();
        }
        waiters.forEach(Stage::join);
        return new WeakReference<>(lock);
    }

    static void enter(Lock lock) {
        synchronized (lock) {
            work++;
        }
    }

    static void enterElsewhere(Lock lock) {
        synchronized (lock) {
            work++;
        }
    }

    static void viaStatic() {
        synchronized (SHARED) {
            work++;
        }
    }

    void viaInstance() {
        synchronized (own) {
            work++;
        }
    }

    void viaChoice(boolean choice) {
        synchronized (choice ? own : spare) {
            work++;
        }
    }
}
