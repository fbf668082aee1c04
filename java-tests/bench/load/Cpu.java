package bench.load;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;

/** The CPU time that threads have used, as the kernel counts it. */
public final class Cpu {
    private Cpu() {}

    /** Of jlockprof's threads. process is a pid, or "self". */
    public static long agentNs(String process) throws IOException {
        long sum = 0;
        try (DirectoryStream<Path> tasks = Files.newDirectoryStream(Paths.get("/proc", process, "task"))) {
            for (Path task : tasks) {
                if (read(task.resolve("comm")).startsWith("jlockprof")) {
                    sum += Long.parseLong(read(task.resolve("schedstat")).split(" ")[0]);
                }
            }
        }
        return sum;
    }

    private static String read(Path file) throws IOException {
        return new String(Files.readAllBytes(file), StandardCharsets.US_ASCII);
    }
}
