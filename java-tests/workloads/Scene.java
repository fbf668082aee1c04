package workloads;

import java.io.IOException;

/** Starts daemon threads one by one, each once the last has come to a stop. */
final class Scene {
    interface Job {
        void run() throws Exception;
    }

    private Scene() {}

    static Thread start(String name, Job job) {
        Thread thread = new Thread(() -> {
            try {
                job.run();
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        }, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    /** Returns when the thread has reached {@link #dawdle}. */
    static void holder(String name, Job job) {
        awaitFrame(start(name, job), "dawdle");
    }

    /** Three threads, named NAME-N, that park or wait. */
    static void waiters(String name, Job job) {
        for (int i = 1; i <= 3; i++) {
            Stage.awaitWaiting(start(name + "-" + i, job));
        }
    }

    static void awaitFrame(Thread thread, String method) {
        while (thread.isAlive()) {
            for (StackTraceElement frame : thread.getStackTrace()) {
                if (frame.getMethodName().equals(method)) {
                    return;
                }
            }
            Stage.hold(2);
        }
        throw new IllegalStateException(thread + " ended before " + method);
    }

    /** Never returns. */
    static <T> T dawdle() {
        while (true) {
            try {
                Thread.sleep(Long.MAX_VALUE);
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
        }
    }

    /** Says "ready", and ends the JVM with stdin, whatever its threads are doing. */
    static void stay() throws IOException {
        System.out.println("ready");
        while (System.in.read() >= 0) {
            continue;
        }
        System.exit(0);
    }
}
