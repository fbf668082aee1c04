package workloads;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;

/** Waits once, and then runs each line of input as a command whose words are separated by tabs. */
public final class Parent {
    static final class Lock {}

    private static final Lock LOCK = new Lock();
    private static int work;

    public static void main(String[] args) throws IOException, InterruptedException {
        Stage.contend(LOCK, 1, 0, Parent::enter);
        BufferedReader stdin = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line = stdin.readLine(); line != null; line = stdin.readLine()) {
            Process child = new ProcessBuilder(line.split("\t"))
                                    .redirectOutput(new File("tool.out"))
                                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                                    .start();
            child.getOutputStream().close();
            if (child.waitFor() != 0) {
                throw new IllegalStateException(line + " ended with status " + child.exitValue());
            }
            System.out.println("done");
        }
    }

    static void enter() {
        synchronized (LOCK) {
            work++;
        }
    }
}
