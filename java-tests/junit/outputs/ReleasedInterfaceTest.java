package junit.outputs;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import junit.harness.Attach;
import junit.harness.Child;
import junit.harness.CommandSupport;
import junit.harness.DefaultJdkOnly;
import junit.harness.Setup;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import workloads.Puppet;
import workloads.Tangles;

/** What users' scripts rely on, as listed in released/. A release may add to those lists, but never take from them. */
@DefaultJdkOnly
class ReleasedInterfaceTest extends CommandSupport {
    private static final Path SAMPLES = Setup.ROOT.resolve("agent/tests/samples");

    @Test
    void agentOptions() throws IOException {
        Child running = jvm(Puppet.class).withoutAgent().attachable().start().ask("ping");
        for (String line : released("options")) {
            if (line.startsWith("jcmd ")) {
                Attach.order(running, line.substring("jcmd ".length()));
            } else {
                jvm(Puppet.class).onlyOptions(line).run();
            }
        }
    }

    @Test
    void commandsFlagsAndExitCodes() throws IOException {
        Files.copy(SAMPLES.resolve("version-1-sites.json"), dir.resolve("sites.json"));
        Files.copy(SAMPLES.resolve("version-1-threshold.json"), dir.resolve("threshold.json"));
        Map<String, Object> values = Map.of("PID", profiledJvm().pid(), "JAVA", Setup.tool("java"));
        for (String line : released("commands")) {
            String[] words = line.split(" ");
            command(Stream.of(words).skip(1).map(word -> values.getOrDefault(word, word)).toArray())
                    .awaitExit(Integer.parseInt(words[0]));
        }
    }

    @Test
    void makeTargets() throws IOException {
        String help = process("env", "-u", "MAKEFLAGS", "make", "-C", Setup.ROOT.toString(), "help").finish().stdout();
        for (String target : released("make-targets")) {
            assertContains(help, "\n  " + target + " ");
        }
    }

    @Test
    void logColumnsAndMetrics() throws IOException {
        jvm(Puppet.class, "library").options("log=a.log,file=a.prom").run();
        String columns = "(?m)^" + String.join("\t", released("log-columns")) + "(\t|$)";
        String log = Child.read(dir.resolve("a.log"));
        assertTrue(Pattern.compile(columns).matcher(log).find(), log);

        String metrics = Child.read(dir.resolve("a.prom"));
        for (String line : released("metrics")) {
            List<String> words = List.of(line.split(" "));
            assertContains(metrics, "# TYPE " + words.get(0) + " " + words.get(1) + "\n");
            List<String> series = metrics.lines().filter(one -> one.startsWith(words.get(0) + "{")).toList();
            assertFalse(series.isEmpty(), line);
            for (String one : series) {
                assertEquals(words.subList(2, words.size()),
                             Pattern.compile("(\\w+)=\"").matcher(one).results().map(name -> name.group(1)).toList());
            }
        }
    }

    @Test
    void fieldsOfALiveProfile() throws IOException {
        Child jvm = jvm(Tangles.class, "cycle", "2").watched().start();
        jvm.awaitProfile(profile
                         -> !profile.list("deadlocks").isEmpty() &&
                                    profile.list("locks").stream().anyMatch(lock -> !lock.list("culprits").isEmpty()));
        jvm.finish();
        assertHasEveryField(List.of(json(dir.resolve("locks.json"))));
    }

    @Test
    void fieldsOfConvertedSamples() throws IOException {
        assertHasEveryField(samples().map(this::converted).toList());
    }

    @ParameterizedTest
    @MethodSource("samples")
    void sampleOpensWhole(String name) {
        ObjectNode recorded = json(SAMPLES.resolve(name));
        ObjectNode converted = converted(name);
        for (ObjectNode profile : List.of(recorded, converted)) {
            spellOutStacks(profile);
        }
        // These are worked out anew by each release, from the rest.
        recorded.remove(List.of("verdict", "notes", "locks", "frames"));
        recorded.findParents("caller").forEach(site -> ((ObjectNode)site).remove("caller"));
        assertKept("", recorded, converted);
    }

    static Stream<String> samples() {
        return list(SAMPLES).stream().map(file -> file.getFileName().toString()).sorted();
    }

    private ObjectNode converted(String sample) {
        command("report", SAMPLES.resolve(sample), "-o", sample).awaitExit(0);
        return json(dir.resolve(sample));
    }

    private static void spellOutStacks(JsonNode profile) {
        for (JsonNode stack : profile.findValues("stack")) {
            for (int i = 0; i < stack.size(); i++) {
                ((ArrayNode)stack).set(i, profile.get("frames").get(stack.get(i).intValue()));
            }
        }
    }

    private static void assertKept(String path, JsonNode old, JsonNode now) {
        assertNotNull(now, path);
        if (old.isObject()) {
            old.fieldNames().forEachRemaining(name -> assertKept(path + "." + name, old.get(name), now.get(name)));
        } else if (old.isArray() && now.isArray()) {
            assertEquals(old.size(), now.size(), path);
            for (int i = 0; i < old.size(); i++) {
                assertKept(path + "[" + i + "]", old.get(i), now.get(i));
            }
        } else {
            assertEquals(old, now, path);
        }
    }

    /** Each object must have all of its released fields, and the profiles together must reach every path. */
    private static void assertHasEveryField(List<ObjectNode> profiles) throws IOException {
        Map<String, List<String>> types = new TreeMap<>();
        for (String line : released("json-fields")) {
            List<String> words = Arrays.asList(line.split(" "));
            types.put("." + words.get(0), words.subList(1, words.size()));
        }
        Set<String> unseen = new TreeSet<>(types.keySet());
        profiles.forEach(profile -> checkChildren("", profile, types, unseen));
        assertEquals(Set.of(), unseen);
    }

    private static void checkChildren(String path, JsonNode node, Map<String, List<String>> types, Set<String> unseen) {
        if (node.isArray()) {
            node.forEach(item -> check(path.replace("below_threshold_sites", "sites") + "[]", item, types, unseen));
        }
        for (String child : types.keySet()) {
            int dot = child.lastIndexOf('.');
            if (child.substring(0, dot).equals(path) && !child.endsWith("[]")) {
                check(child, node.path(child.substring(dot + 1)), types, unseen);
            }
        }
    }

    private static void check(String path, JsonNode node, Map<String, List<String>> types, Set<String> unseen) {
        String type = node.isIntegralNumber() ? "integer" : node.getNodeType().name().toLowerCase(Locale.ROOT);
        assertTrue(types.get(path).contains(type), () -> path + " is " + type + ", not " + types.get(path));
        unseen.remove(path);
        checkChildren(path, node, types, unseen);
    }

    private static ObjectNode json(Path file) {
        try {
            return (ObjectNode) new ObjectMapper().readTree(file.toFile());
        } catch (IOException e) {
            throw new AssertionError("cannot read " + file, e);
        }
    }

    private static List<String> released(String name) throws IOException {
        Path file = Setup.ROOT.resolve("java-tests/junit/released/" + name + ".txt");
        return Files.readAllLines(file).stream().filter(line -> !line.startsWith("#")).toList();
    }
}
