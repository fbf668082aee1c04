package webapp;

import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;

/**
 * The application that gets redeployed. Its lock, its threads and its frames are all of its own classes, so a strong
 * reference to any of them would keep its class loader alive.
 *
 * <p>/stage?N makes exactly N + 1 waits in {@link #enter}: N by new threads, and one by Tomcat's. /busy contends with
 * whatever other requests there are.
 */
public final class Counter extends HttpServlet {
    private static final long serialVersionUID = 1;
    private static final long HOLD_NS = 5_000_000;
    private static final long POLL_NS = 100_000;
    private static final Lock LOCK = new Lock();
    private static int count;

    static final class Lock {}

    static final class Worker extends Thread {
        Worker(Runnable task) {
            super(task);
        }
    }

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) {
        try {
            if (request.getPathInfo().equals("/stage")) {
                holdAgainst(Integer.parseInt(request.getQueryString()));
                waitForWorker();
            } else {
                busy();
            }
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    private static void holdAgainst(int threads) throws InterruptedException {
        List<Thread> workers = new ArrayList<>();
        synchronized (LOCK) {
            for (int i = 0; i < threads; i++) {
                workers.add(new Worker(Counter::enter));
                workers.get(i).start();
                awaitBlocked(workers.get(i));
            }
            LockSupport.parkNanos(HOLD_NS);
        }
        for (Thread worker : workers) {
            worker.join();
        }
    }

    private static void waitForWorker() throws InterruptedException {
        Thread waiter = Thread.currentThread();
        Semaphore held = new Semaphore(0);
        Semaphore entering = new Semaphore(0);
        Thread holder = new Worker(() -> {
            synchronized (LOCK) {
                held.release();
                entering.acquireUninterruptibly();
                awaitBlocked(waiter);
    }
});
holder.start();
held.acquire();
entering.release();
enter();
holder.join();
}

private static void awaitBlocked(Thread thread) {
    while (thread.getState() != Thread.State.BLOCKED) {
        LockSupport.parkNanos(POLL_NS);
    }
}

private static void enter() {
    synchronized (LOCK) { // @enter
        count++;
    }
}

private static void busy() {
    synchronized (LOCK) {
        LockSupport.parkNanos(HOLD_NS);
    }
}
}
