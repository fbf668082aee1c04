package com.acme.store;

/** Only computes. */
final class Thumbnails {
    private static volatile long checksum;

    private Thumbnails() {}

    static void render() {
        long pixel = checksum;
        for (long i = 0; i < 5_000_000; i++) {
            pixel = Long.rotateLeft(pixel * 31 + i, 7);
        }
        checksum = pixel;
    }
}
