package workloads;

import java.io.IOException;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.Scanner;

/**
 * A -javaagent and a program that redefines {@link Redefined} with the versions in the folder in its argument. Obeys
 * commands on stdin, and answers each with "done".
 *
 * <pre>
 * contend N          N waits
 * across N VERSION   N waits, with a redefinition while they are open
 * race N             3 N waits or more, while another thread redefines N times; prints "waits COUNT"
 * </pre>
 */
public final class Redefiner {
    private static final String[] VERSIONS = {"moved", "rewritten", "original"};
    private static final int WAITERS = 3;

    private static Instrumentation instrumentation;
    private static String folder;

    public static void premain(String options, Instrumentation given) {
        instrumentation = given;
    }

    public static void main(String[] args) {
        folder = args[0];
        for (Scanner stdin = new Scanner(System.in); stdin.hasNext();) {
            String command = stdin.next();
            int count = stdin.nextInt();
            if (command.equals("contend")) {
                contend(count, () -> {});
            } else if (command.equals("across")) {
                contend(count, () -> redefine(stdin.next()));
            } else {
                race(count);
            }
            System.out.println("done");
        }
    }

    private static void contend(int count, Runnable meanwhile) {
        List<Stage.Waiter> waiters = new ArrayList<>();
        Redefined.hold(() -> {
            waiters.addAll(Stage.queue(count, Redefined::enter));
            meanwhile.run();
        });
        waiters.forEach(Stage::join);
    }

    /** The collections free the obsolete methods, whose ids the agent may have just been given. */
    private static void race(int count) {
        Thread redefiner = Cast.start("redefiner", () -> {
            for (int i = 0; i < count; i++) {
                redefine(VERSIONS[i % VERSIONS.length]);
                Stage.hold(2);
                if (i % 10 == 0) {
                    System.gc();
                }
            }
        });
        int rounds = 0;
        for (; rounds < count || redefiner.isAlive(); rounds++) {
            contend(WAITERS, () -> {});
        }
        System.out.println("waits " + rounds * WAITERS);
    }

    private static void redefine(String version) {
        try {
            byte[] code = Files.readAllBytes(Paths.get(folder, version, "workloads", "Redefined.class"));
            instrumentation.redefineClasses(new ClassDefinition(Redefined.class, code));
        } catch (IOException | ClassNotFoundException | UnmodifiableClassException e) {
            throw new IllegalStateException(e);
        }
    }
}
