package com.acme.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.EOFException;
import java.io.IOException;
import java.net.Socket;

/** The client of a slow service in another process, which answers a line with a byte. */
final class Backend {
    private static final int PORT = Integer.getInteger("store.backendPort");

    private Backend() {}

    static void call(String request) throws IOException {
        try (Socket socket = new Socket("127.0.0.1", PORT)) {
            socket.getOutputStream().write((request + "\n").getBytes(UTF_8));
            if (socket.getInputStream().read() < 0) { // @culprit
                throw new EOFException("the backend did not answer");
            }
        }
    }
}
