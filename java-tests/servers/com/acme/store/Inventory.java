package com.acme.store;

import java.io.IOException;

/** Calls the backend with a monitor held. */
final class Inventory {
    private int reserved;

    void reserve() throws IOException {
        synchronized (this) {
            Backend.call("reserve " + ++reserved); // @culprit
        }
    }
}
