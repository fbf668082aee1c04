package junit.servers;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** What the store's Backend calls. It runs here, so that its threads are in no profile. */
final class SlowBackend implements AutoCloseable {
    private static final long DELAY_MS = 40;
    private static final int BACKLOG = 128;

    private final ServerSocket listener = new ServerSocket(0, BACKLOG, InetAddress.getByName(ServerSupport.HOST));
    private final ExecutorService threads = Executors.newCachedThreadPool();

    SlowBackend() throws IOException {
        threads.submit(this::accept);
    }

    int port() {
        return listener.getLocalPort();
    }

    @Override
    public void close() throws IOException {
        listener.close();
        threads.shutdownNow();
    }

    private Void accept() throws IOException {
        while (true) {
            Socket socket = listener.accept();
            threads.submit(() -> answer(socket));
        }
    }

    private static Void answer(Socket socket) throws IOException, InterruptedException {
        try (socket) {
            new BufferedReader(new InputStreamReader(socket.getInputStream())).readLine();
            Thread.sleep(DELAY_MS);
            socket.getOutputStream().write(0);
        }
        return null;
    }
}
