package junit.harness;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;

/** A JSON profile. Reading one checks that it is strict UTF-8 and JSON, and that its {@link Invariants} hold. */
public final class Profile extends Node {
    private static final ObjectMapper JSON = new ObjectMapper()
                                                     .enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION)
                                                     .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

    private Profile(JsonNode root) {
        super(root, root);
    }

    public static Profile read(Path file) {
        Profile profile = readStretch(file);
        Invariants.check(profile);
        return profile;
    }

    /** Without the invariants, since a wait or a stall may have begun before a stretch of a history. */
    public static Profile readStretch(Path file) {
        try {
            return new Profile(JSON.readTree(Files.readString(file)));
        } catch (IOException e) {
            throw new AssertionError("cannot read " + file, e);
        }
    }

    public Node recording() {
        return list("recordings").get(0);
    }

    public String reason() {
        return recording().string("reason");
    }

    /** The ranked sites in this class, which leaves out the JVM's own contention. */
    public List<Node> sitesIn(Class<?> workload) {
        return list("sites").stream().filter(site -> workload.getName().equals(site.string("class"))).toList();
    }

    /** The one ranked site in this method. */
    public Node site(Class<?> workload, String method) {
        List<Node> sites = sitesIn(workload).stream().filter(site -> site.string("method").equals(method)).toList();
        assertEquals(1, sites.size(), () -> "sites in " + method + ", among " + describe(list("sites")));
        return sites.get(0);
    }

    /** The ranked sites whose monitor class has this name, or is a nested class with this simple name. */
    public List<Node> sitesOn(String monitor) {
        return list("sites").stream().filter(site -> isOn(site, monitor)).toList();
    }

    public List<Node> locksOn(String monitor) {
        return list("locks").stream().filter(lock -> isOn(lock, monitor)).toList();
    }

    /** The one entry in "locks" for such a monitor class. */
    public Node lockOn(String monitor) {
        List<Node> locks = locksOn(monitor);
        assertEquals(1, locks.size(), () -> "locks on " + monitor + ", among " + describe(list("sites")));
        return locks.get(0);
    }

    public long samplesOn(String monitor) {
        return sum(locksOn(monitor), "holder_samples");
    }

    public List<Node> holdersOn(String monitor) {
        return locksOn(monitor).stream().flatMap(lock -> lock.list("holders").stream()).toList();
    }

    /** The chain of the holder that cost the most. */
    public List<Node> chainOn(String monitor) {
        return holdersOn(monitor).stream().max(Comparator.comparing(Node::blockedNs)).orElseThrow().list("chain");
    }

    private static boolean isOn(Node node, String monitor) {
        String name = node.string("monitor_class");
        return monitor.equals(name) || name != null && name.endsWith("$" + monitor);
    }

    /** Sites as sorted lines of "WAITS MONITOR_CLASS PLACE", to compare whole. */
    public static List<String> describe(List<Node> sites) {
        return sites.stream().map(Profile::describe).sorted().toList();
    }

    public static String describe(Node site) {
        return site.waits() + " " + site.string("monitor_class") + " " + site.place();
    }

    public static long sum(List<Node> nodes, String field) {
        return nodes.stream().mapToLong(node -> node.number(field)).sum();
    }
}
