package com.acme.shop;

import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/** The smaller bottleneck: a cache that is reloaded under the lock that its readers need. */
final class Prices {
    static final int ITEMS = 100;
    private static final long LIFETIME_NS = TimeUnit.MILLISECONDS.toNanos(200);
    private static final long QUERY_MS = 15;

    private final Object refreshLock = new Object();
    private int[] cents;
    private long loadedAtNs;

    int lookup(int item) {
        synchronized (refreshLock) { // @lookup
            if (cents == null || System.nanoTime() - loadedAtNs > LIFETIME_NS) {
                refresh();
            }
            return cents[item];
        }
    }

    private void refresh() {
        Network.roundTrip(QUERY_MS);
        cents = ThreadLocalRandom.current().ints(ITEMS, 100, 10_000).toArray();
        loadedAtNs = System.nanoTime();
    }
}
