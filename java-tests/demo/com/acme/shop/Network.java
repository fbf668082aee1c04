package com.acme.shop;

/** Stands in for other machines, so that the demo behaves the same on any disk and needs no database. */
final class Network {
    private Network() {}

    static void roundTrip(long millis) {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
