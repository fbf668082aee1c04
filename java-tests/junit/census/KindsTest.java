package junit.census;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Path;
import java.util.Set;
import java.util.stream.Stream;
import junit.harness.Child;
import junit.harness.DefaultJdkOnly;
import junit.harness.JvmTest;
import junit.harness.Node;
import junit.harness.Profile;
import junit.harness.Setup;
import org.junit.jupiter.api.Test;
import workloads.Idlers;
import workloads.Jams;
import workloads.LibraryPools;

/** With no hook, each kind of wait is named with who is responsible, and idle threads are not. */
class KindsTest extends JvmTest {
    @Test
    void locksOfEverySort() {
        Child child = jam("locks");
        Census.await(child, "lock", Census::waits, "reentrant_lock heir-* < doomed null",
                     "write_lock writer-* < reader export", "semaphore throttled-* < permitted throttle",
                     "write_lock unstamped-* < stamper stamp", "synchronizer outside-* < inside visit",
                     "queue producer-* < consumer null");
        assertTrue(child.finish().text().contains("exited"), child::text);
    }

    @Test
    void writerToAnUndrainedPipe() {
        Child child = jam("undrainedPipe");
        boolean monitor = Setup.JDK < 19 || Setup.JDK > 23;
        child.awaitProfile(seen
                           -> seen.string("bottleneck").equals(monitor ? "monitor" : "lock") &&
                                      seen.list(monitor ? "locks" : "sampled_waits")
                                              .stream()
                                              .flatMap(lock -> lock.list("holders").stream())
                                              .map(holder -> holder.list("chain").get(0))
                                              .anyMatch(link -> link.string("thread").equals("flooder")));
        child.finish();
    }

    @Test
    void homeMadePools() {
        Census.await(jam("pools"), "pool", Census::waits, "pool unbuffered-* < buffered fill",
                     "pool unparsed-* < parsing parse");
    }

    @Test
    @DefaultJdkOnly
    void librariesPoolsAndCaches() {
        String[] jars =
                Stream.of("h2 HikariCP slf4j-api slf4j-nop commons-dbcp commons-pool commons-dbcp2 commons-pool2",
                          "commons-logging tomcat10-dbcp tomcat10-jdbc tomcat10-juli c3p0 httpclient httpcore",
                          "commons-codec httpclient5 httpcore5 httpcore5-h2 guava")
                        .flatMap(names -> Stream.of(names.split(" ")))
                        .map(name -> Path.of(System.getProperty("jlockprof.jars"), name + ".jar").toString())
                        .toArray(String[] ::new);
        Child child = jvm(LibraryPools.class, jars)
                              .flags("-XX:TieredStopAtLevel=1")
                              .options(Census.AMPLE_BUDGET)
                              .watched()
                              .start();
        Set<String> names = Set.of("hikari", "dbcp", "dbcptwo", "tomcatdbcp", "tomcatjdbc", "mchange", "httpfour",
                                   "httpfive", "guava");
        child.awaitLine("ready");
        Profile profile = child.awaitProfile(seen
                                             -> seen.string("bottleneck").equals("pool") &&
                                                        names.stream().allMatch(name -> blames(seen, name)));
        for (Node wait : profile.list("sampled_waits")) {
            if (wait.string("kind").equals("pool") && wait.number("still_waiting") > 0) {
                String waiters = wait.list("threads").get(0).string("name");
                for (Node holder : wait.list("holders")) {
                    assertEquals(waiters, holder.list("chain").get(0).string("thread") + "-waiter-*");
                }
            }
        }
    }

    @Test
    void resultsAndAStarvedExecutor() {
        Census.await(jam("results"), "future", Census::waits, "future joiner-* < completer loadByFuture",
                     "future awaiter-* < counter loadByLatch", "future getter-* < runner run", "future starved");
    }

    @Test
    void slowInitialiser() {
        Census.await(jam("initialiser"), "class_init", Census::waits, "class_init user-* < initialiser <clinit>",
                     "class_init reflector < initialiser <clinit>");
    }

    @Test
    void deadlocksAcrossKinds() {
        Child child = jam("deadlocks");
        Set<String> cycles = Set.of("upgrader", "left right", "resolver selector", "borrower nested (probably)");
        child.awaitProfile(seen -> Census.deadlocks(seen).containsAll(cycles));
        assertEquals(cycles, Census.deadlocks(child.finish().profile()));
    }

    @Test
    void pinnedCarriers() {
        assumeTrue(Setup.JDK >= 21 && Setup.JDK < 24, "a monitor pins a virtual thread on JDK 21 to 23");
        Child child = jvm(Jams.class, "pinning")
                              .flags("-Djdk.virtualThreadScheduler.parallelism=1")
                              .options(Census.AMPLE_BUDGET)
                              .watched()
                              .start();
        child.awaitProfile(seen
                           -> seen.string("bottleneck").equals("pinning") &&
                                      Census.waits(seen).contains("pinning virtual-* < virtual-* finish"));
        child.finish();
    }

    @Test
    void idleThreadsAreNoBottleneck() {
        Child child = jvm(Idlers.class).options(Census.AMPLE_BUDGET).watched().start();
        child.awaitLine("ready");
        // Some waits count only once they have lasted a second.
        long endNs = child.awaitProfile(seen -> true).recording().number("duration_ns") + 1_500_000_000L;
        Profile profile = child.awaitProfile(seen -> seen.recording().number("census_ns") > endNs);
        assertEquals(Set.of(), Census.waits(profile));
        assertEquals("none", profile.string("bottleneck"), child::text);
    }

    private Child jam(String name) {
        return jvm(Jams.class, name).options(Census.AMPLE_BUDGET).watched().start();
    }

    private static boolean blames(Profile profile, String name) {
        String start = (name.equals("guava") ? "future " : "pool ") + name + "-waiter-* < " + name + " ";
        return Census.waits(profile).stream().anyMatch(line -> line.startsWith(start));
    }
}
