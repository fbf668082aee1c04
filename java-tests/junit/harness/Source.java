package junit.harness;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import java.util.stream.IntStream;

/** Finds expected line numbers from comments of the form "// @marker", so that workloads can be edited freely. */
public final class Source {
    private Source() {}

    public static int line(Class<?> workload, String marker) {
        return line(workload.getName().replaceFirst("\\$.*", "").replace('.', '/') + ".java", marker);
    }

    /** The file is relative to java-tests. */
    public static int line(String file, String marker) {
        List<String> lines = Child.read(Setup.SOURCES.resolve(file)).lines().toList();
        int[] found = IntStream.range(0, lines.size()).filter(i -> lines.get(i).endsWith("// @" + marker)).toArray();
        assertEquals(1, found.length, "lines marked @" + marker + " in " + file);
        return found[0] + 1;
    }

    /** What {@link Node#place} gives for the marked line. */
    public static String place(Class<?> workload, String method, String marker) {
        return workload.getName() + "." + method + ":" + line(workload, marker);
    }
}
