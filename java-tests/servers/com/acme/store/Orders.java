package com.acme.store;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Does nothing but log, to the appender in logback.xml. */
final class Orders {
    private static final Logger LOG = LoggerFactory.getLogger(Orders.class);

    void place() {
        LOG.info("order placed");
    }
}
