package workloads;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Three threads keep interrupting a virtual thread that keeps yielding, so they contend for the monitor that it
 * needs in order to unmount. JDK 21 deadlocks here if an agent passes a NULL thread to JVMTI in
 * MonitorContendedEntered.
 */
public final class InterruptStorm {
    private static volatile boolean done;

    public static void main(String[] args) throws IOException, ReflectiveOperationException {
        Thread target = VirtualThreads.factory("target-").newThread(() -> {
            while (!done) {
                Thread.interrupted();
                Thread.yield();
            }
        });
        target.start();

        List<Thread> interrupters = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            Thread interrupter = new Thread(() -> {
                while (!done) {
                    target.interrupt();
                }
            }, "interrupter-" + i);
            interrupter.start();
            interrupters.add(interrupter);
        }
        // The test ends the storm, by closing stdin, once the agent has recorded enough of it.
        System.in.read();
        done = true;
        interrupters.forEach(Stage::join);
        Stage.join(target);
        System.out.println("done");
    }
}
