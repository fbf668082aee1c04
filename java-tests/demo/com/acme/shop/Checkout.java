package com.acme.shop;

import java.util.concurrent.atomic.AtomicLong;
import org.apache.log4j.Logger;

/** Takes orders, and leaves an audit record of each. */
final class Checkout {
    private static final Logger AUDIT = Logger.getLogger(Logging.AUDIT);

    private final AtomicLong orders = new AtomicLong();
    private final Prices prices;

    Checkout(Prices prices) {
        this.prices = prices;
    }

    String buy(int item) {
        long order = orders.incrementAndGet();
        audit(order, item, prices.lookup(item));
        return "order " + order + " accepted";
    }

    private void audit(long order, int item, int cents) {
        AUDIT.info("order " + order + ": item " + item + " for " + cents);
    }
}
