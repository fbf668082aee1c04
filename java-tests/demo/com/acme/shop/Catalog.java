package com.acme.shop;

import org.apache.log4j.Logger;

/** Does nothing slow itself, yet most of the waiting happens here. */
final class Catalog {
    private static final Logger LOG = Logger.getLogger(Catalog.class);

    private final Prices prices;

    Catalog(Prices prices) {
        this.prices = prices;
    }

    String browse(int item) {
        LOG.info("showing item " + item); // @browse
        return "item " + item + " costs " + prices.lookup(item);
    }
}
