package com.acme.shop;

import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Path;

/** A file on a network volume that is mounted for synchronous writes: each block written waits for the server. */
final class AuditVolume extends FileOutputStream {
    private static final long COMMIT_MS = 3;

    AuditVolume(Path file) throws IOException {
        super(file.toFile());
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        super.write(bytes, offset, length);
        Network.roundTrip(COMMIT_MS);
    }
}
