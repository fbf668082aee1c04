package workloads;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadFactory;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/**
 * Threads that wait for one lock while they hold another.
 *
 * <pre>
 * chain        a victim behind "first", which is behind "second", which is behind "end", which sleeps
 * cycle N      a deadlock of N threads, and a bystander behind it
 * brief N      a deadlock of N threads, and System.exit as soon as it has formed
 * rings M N    M deadlocks of N threads each
 * virtual      a deadlock of two virtual threads, and a third behind it
 * ordered      six threads that take three locks, always in the same order
 * </pre>
 */
public final class Tangles {
    static final class A {}

    static final class B {}

    static final class C {}

    private static final Object[] LOCKS = {new A(), new B(), new C()};
    private static final String[] NAMES = {"ann", "bob", "cy"};

    public static void main(String[] args) throws ReflectiveOperationException {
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
        case "rings":
            rings(Integer.parseInt(args[1]), Integer.parseInt(args[2]));
            break;
        case "virtual":
            virtualCycle();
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
        tie(Arrays.copyOf(LOCKS, length), (i, part) -> Cast.start(NAMES[i], part)).forEach(Stage.Waiter::awaitQueued);
    }

    private static void rings(int count, int length) {
        List<Stage.Waiter> members = new ArrayList<>();
        for (int ring = 0; ring < count; ring++) {
            String prefix = "ring-" + ring + "-";
            members.addAll(
                    tie(Stream.generate(A::new).limit(length).toArray(), (i, part) -> Cast.start(prefix + i, part)));
        }
        members.forEach(Stage.Waiter::awaitQueued);
    }

    private static void virtualCycle() throws ReflectiveOperationException {
        ThreadFactory factory = VirtualThreads.factory("virtual-");
        tie(Arrays.copyOf(LOCKS, 2), (i, part) -> {
            Thread member = factory.newThread(part);
            member.start();
            return member;
        });
        factory.newThread(() -> enter(LOCKS[0])).start();
    }

    /** Starts a thread for each lock, which goes on to the next lock. Returns them once each holds its own. */
    private static <T> List<T> tie(Object[] locks, BiFunction<Integer, Runnable, T> start) {
        CountDownLatch allHold = new CountDownLatch(locks.length);
        Runnable meet = () -> {
            allHold.countDown();
            Cast.await(allHold);
        };
        List<T> members = new ArrayList<>();
        for (int i = 0; i < locks.length; i++) {
            Object own = locks[i];
            Object next = locks[(i + 1) % locks.length];
            members.add(start.apply(i, () -> nest(own, meet, next)));
        }
        Cast.await(allHold);
        return members;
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
