package bench.load;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;

/** With no argument, ends at once. Otherwise idles for that many seconds, and prints its memory and use of the CPU. */
public final class Idle {
    private Idle() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        if (args.length == 0) {
            return;
        }
        cpuNs();
        Thread.sleep(2500);
        long before = cpuNs();
        long seconds = Long.parseLong(args[0]);
        Thread.sleep(seconds * 1000);
        System.out.println("cpu_percent=" + (cpuNs() - before) / (seconds * 1e7));
        for (String line : Files.readAllLines(Paths.get("/proc/self/status"))) {
            if (line.startsWith("VmRSS:")) {
                System.out.println("rss_mib=" + Long.parseLong(line.split("\\s+")[1]) / 1024.0);
            }
        }
    }

    private static long cpuNs() throws IOException {
        long sum = 0;
        try (DirectoryStream<Path> tasks = Files.newDirectoryStream(Paths.get("/proc/self/task"))) {
            for (Path task : tasks) {
                String text = new String(Files.readAllBytes(task.resolve("schedstat")), StandardCharsets.US_ASCII);
                sum += Long.parseLong(text.substring(0, text.indexOf(' ')));
            }
        }
        return sum;
    }
}
