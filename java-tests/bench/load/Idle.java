package bench.load;

import java.io.IOException;
import java.nio.file.Files;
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
        Thread.sleep(2500);
        long agentBefore = Cpu.agentNs("self");
        long seconds = Long.parseLong(args[0]);
        Thread.sleep(seconds * 1000);
        System.out.println("agent_percent=" + (Cpu.agentNs("self") - agentBefore) / (seconds * 1e7));
        for (String line : Files.readAllLines(Paths.get("/proc/self/status"))) {
            if (line.startsWith("VmRSS:")) {
                System.out.println("rss_mib=" + Long.parseLong(line.split("\\s+")[1]) / 1024.0);
            }
        }
        Runtime.getRuntime().halt(0);
    }
}
