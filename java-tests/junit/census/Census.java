package junit.census;

import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;
import junit.harness.Child;
import junit.harness.Node;
import junit.harness.Profile;

/** The census's part of a profile, as lines to compare whole. */
final class Census {
    /** On a busy machine, one slow safepoint can use up the default pause budget for longer than a test waits. */
    static final String AMPLE_BUDGET = "budget=100%";

    private Census() {}

    /** "KIND WAITERS < HOLDER METHOD" for each wait of the last look, with the holder that was seen most. */
    static Set<String> waits(Profile profile) {
        Set<String> lines = new TreeSet<>();
        for (Node wait : profile.list("sampled_waits")) {
            if (wait.number("still_waiting") > 0) {
                String holder = chief(wait.list("holders"))
                                        .map(chief -> chief.list("chain").get(0))
                                        .map(link -> " < " + link.string("thread") + " " + link.lockMethod())
                                        .findFirst()
                                        .orElse("");
                chief(wait.list("threads"))
                        .forEach(waiters -> lines.add(wait.string("kind") + " " + waiters.string("name") + holder));
            }
        }
        return lines;
    }

    /** The sorted names of each deadlock's threads. */
    static Set<String> deadlocks(Profile profile) {
        Set<String> lines = new TreeSet<>();
        for (Node deadlock : profile.list("deadlocks")) {
            List<String> names = deadlock.list("threads").stream().map(wait -> wait.string("thread")).sorted().toList();
            lines.add(String.join(" ", names) + (deadlock.isTrue("probable") ? " (probably)" : ""));
        }
        return lines;
    }

    /** Waits until the profile has this bottleneck, and just these lines. */
    static Profile await(Child child, String bottleneck, Function<Profile, Set<String>> describe, String... lines) {
        String expected = bottleneck + " " + new TreeSet<>(List.of(lines));
        String[] last = {""};
        child.awaitLine("ready");
        try {
            return child.awaitProfile(seen -> {
                last[0] = seen.string("bottleneck") + " " + describe.apply(seen);
                return last[0].equals(expected);
            });
        } catch (AssertionError e) {
            throw new AssertionError("expected " + expected + " but last saw " + last[0], e);
        }
    }

    private static Stream<Node> chief(List<Node> nodes) {
        return nodes.stream().max(Comparator.comparing(Node::blockedNs)).stream();
    }
}
