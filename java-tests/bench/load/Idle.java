package bench.load;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * With no argument, ends at once. Otherwise idles for that many seconds, beside a pool of so many threads, and prints
 * its memory and use of the CPU.
 */
public final class Idle {
    private Idle() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        if (args.length == 0) {
            return;
        }
        int threads = Integer.parseInt(args[1]);
        ThreadPoolExecutor pool =
                new ThreadPoolExecutor(threads, threads + 1, 1, TimeUnit.DAYS, new LinkedBlockingQueue<>());
        pool.prestartAllCoreThreads();
        cpuNs("");
        Thread.sleep(2500);
        long before = cpuNs("");
        long agentBefore = cpuNs("jlockprof");
        long seconds = Long.parseLong(args[0]);
        Thread.sleep(seconds * 1000);
        System.out.println("agent_percent=" + (cpuNs("jlockprof") - agentBefore) / (seconds * 1e7));
        System.out.println("cpu_percent=" + (cpuNs("") - before) / (seconds * 1e7));
        for (String line : Files.readAllLines(Paths.get("/proc/self/status"))) {
            if (line.startsWith("VmRSS:")) {
                System.out.println("rss_mib=" + Long.parseLong(line.split("\\s+")[1]) / 1024.0);
            }
        }
        Runtime.getRuntime().halt(0);
    }

    /** Of the threads whose names begin like that. */
    private static long cpuNs(String prefix) throws IOException {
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
