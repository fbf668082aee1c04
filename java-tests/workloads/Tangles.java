package workloads;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;

/**
 * Threads that wait for one lock while they hold another.
 *
 * <pre>
 * chain        a victim behind "first", which is behind "second", which is behind "end", which sleeps
 * cycle N      a deadlock of N threads, and a bystander behind it
 * brief N      a deadlock of N threads, and System.exit as soon as it has formed
 * ordered      six threads that take three locks, always in the same order
 * </pre>
 */
public final class Tangles {
    static final class A {}

    static final class B {}

    static final class C {}

    private static final Object[] LOCKS = {new A(), new B(), new C()};
    private static final String[] NAMES = {"ann", "bob", "cy"};

    public static void main(String[] args) {
        switch (args[0]) {
        case "chain":
            chain();
            break;
        case "cycle":
            cycle(Integer.parseInt(args[1]));
            Cast.start("bystander", () -> enter(LOCKS[0])).awaitQueued();
            break;
        case "brief":
            cycle(Integer.parseInt(args[1]));
            System.exit(0);
            break;
        case "ordered":
            for (int i = 0; i < 6; i++) {
                int first = i % LOCKS.length;
                Cast.repeat("worker-" + i, () -> inOrder(first));
            }
            break;
        default:
            throw new IllegalArgumentException(args[0]);
        }
        Cast.awaitEnd();
    }

    private static void chain() {
        CountDownLatch held = new CountDownLatch(1);
        Cast.start("end", () -> dawdle(held));
        Cast.await(held);
        Cast.start("second", () -> nest(LOCKS[1], () -> {}, LOCKS[2])).awaitQueued();
        Cast.start("first", () -> nest(LOCKS[0], () -> {}, LOCKS[1])).awaitQueued();
        Cast.start("victim", () -> enter(LOCKS[0])).awaitQueued();
    }

    private static void cycle(int length) {
        CountDownLatch allHold = new CountDownLatch(length);
        Runnable meet = () -> {
            allHold.countDown();
            Cast.await(allHold);
        };
        List<Stage.Waiter> members = new ArrayList<>();
        for (int i = 0; i < length; i++) {
            Object own = LOCKS[i];
            Object next = LOCKS[(i + 1) % length];
            members.add(Cast.start(NAMES[i], () -> nest(own, meet, next)));
        }
        Cast.await(allHold);
        members.forEach(Stage.Waiter::awaitQueued);
    }

    static void dawdle(CountDownLatch held) {
        synchronized (LOCKS[2]) {
            held.countDown();
            Cast.sleep();
        }
    }

    static void nest(Object outer, Runnable between, Object inner) {
        synchronized (outer) {
            between.run();
            enter(inner);
        }
    }

    static void enter(Object lock) {
        synchronized (lock) { // @enter
            Thread.holdsLock(lock);
        }
    }

    static void inOrder(int index) {
        synchronized (LOCKS[index]) {
            if (index + 1 < LOCKS.length) {
                inOrder(index + 1);
            } else {
                Stage.hold(1);
            }
        }
    }
}
