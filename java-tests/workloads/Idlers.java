package workloads;

import static workloads.Scene.dawdle;
import static workloads.Scene.holder;
import static workloads.Scene.waiters;

import java.util.Timer;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** Threads that wait for work, for shutdown or for a task of their own, in the ways in which others wait in a jam. */
public final class Idlers {
    private static final CompletableFuture<Object> STOPPED = new CompletableFuture<>();

    private Idlers() {}

    public static void main(String[] args) throws Exception {
        ((ThreadPoolExecutor)Executors.newFixedThreadPool(4)).prestartAllCoreThreads();
        Executors.newScheduledThreadPool(2).schedule(() -> {}, 1, TimeUnit.DAYS);
        new ForkJoinPool(2).submit(() -> {}).get();
        new Timer();
        waitForWork();
        waitForShutdown();
        waitForOwnTasks();
        Scene.stay();
    }

    private static void waitForWork() {
        BlockingQueue<Object> jobs = new LinkedBlockingQueue<>();
        waiters("retrier", () -> {
            Object job = jobs.take();
            if (job.hashCode() == 0) {
                jobs.put(job);
            }
        });

        Semaphore items = new Semaphore(0), room = new Semaphore(0);
        waiters("signalled", () -> {
            items.acquire();
            room.release();
        });

        MessagePool messages = new MessagePool();
        waiters("listener", () -> messages.take());

        Lock lock = new ReentrantLock();
        Condition posted = lock.newCondition();
        waiters("conditioned", () -> {
            lock.lock();
            try {
                posted.await();
            } finally {
                lock.unlock();
            }
        });

        Lock leader = new ReentrantLock();
        BlockingQueue<Object> events = new ArrayBlockingQueue<>(1);
        waiters("follower", () -> {
            leader.lock();
            try {
                events.take();
            } finally {
                leader.unlock();
            }
        });
    }

    private static void waitForShutdown() {
        CountDownLatch over = new CountDownLatch(1), done = new CountDownLatch(1);
        waiters("service", () -> over.await());
        holder("job", () -> {
            dawdle();
            done.countDown();
        });
        waiters("daemon", () -> STOPPED.join());
    }

    private static void waitForOwnTasks() {
        ExecutorService executor = Executors.newCachedThreadPool();
        waiters("submitter", () -> executor.submit(() -> dawdle()).get());
        waiters("supplier", () -> CompletableFuture.supplyAsync(Scene::dawdle, executor).join());
    }

    private static final class MessagePool {
        private final BlockingQueue<Object> messages = new LinkedBlockingQueue<>();

        Object take() throws InterruptedException {
            return messages.take();
        }
    }
}
