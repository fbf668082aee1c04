package com.acme.shop;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import java.time.Duration;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** The demo's load. It uses bare sockets because the JDK's HTTP clients have locks that would show in the report. */
final class Customers {
    private static final int CUSTOMERS = 12;
    private static final int REQUESTS_PER_ORDER = 4;
    private static final long THINK_MS = 3;
    private static final int TIMEOUT_MS = 30_000;

    private Customers() {}

    /** Returns the number of requests that were answered. */
    static long visit(int port, Duration time) throws IOException, InterruptedException {
        // One customer goes first, so that the crowd does not queue for the class loader.
        long requests = shop(port, System.nanoTime());

        long endNs = System.nanoTime() + time.toNanos();
        Callable<Long> customer = () -> shop(port, endNs);
        ExecutorService crowd = Executors.newFixedThreadPool(CUSTOMERS);
        try {
            for (Future<Long> visit : crowd.invokeAll(Collections.nCopies(CUSTOMERS, customer))) {
                requests += visit.get();
            }
            return requests;
        } catch (ExecutionException e) {
            throw new IOException("a customer was not served", e.getCause());
        } finally {
            crowd.shutdown();
        }
    }

    private static long shop(int port, long endNs) throws IOException, InterruptedException {
        try (Socket socket = new Socket(Shop.HOST, port)) {
            socket.setSoTimeout(TIMEOUT_MS);
            BufferedReader in = new BufferedReader(new InputStreamReader(socket.getInputStream(), US_ASCII));
            long requests = 0;
            do {
                for (int i = 1; i <= REQUESTS_PER_ORDER; i++, requests++) {
                    get(socket, in, i == REQUESTS_PER_ORDER ? "/checkout" : "/browse");
                    Thread.sleep(THINK_MS);
                }
            } while (System.nanoTime() - endNs < 0);
            return requests;
        }
    }

    private static void get(Socket socket, BufferedReader in, String path) throws IOException {
        socket.getOutputStream().write(("GET " + path + " HTTP/1.1\r\nHost: shop\r\n\r\n").getBytes(US_ASCII));
        String line = in.readLine();
        if (line == null || !line.startsWith("HTTP/1.1 200")) {
            throw new IOException(path + " answered: " + line);
        }
        while (line != null && !line.isEmpty()) {
            line = in.readLine();
        }
        if (in.readLine() == null) {
            throw new IOException(path + " sent no body");
        }
    }
}
