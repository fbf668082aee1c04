package bench.load;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;

/** The CPU time that this process's threads have used, as the kernel counts it. */
final class Cpu {
    private Cpu() {}

    /** Of the threads whose names begin like that. */
    static long usedNs(String prefix) throws IOException {
        long sum = 0;
        try (DirectoryStream<Path> tasks = Files.newDirectoryStream(Paths.get("/proc/self/task"))) {
            for (Path task : tasks) {
                if (prefix.isEmpty() || read(task.resolve("comm")).startsWith(prefix)) {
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
