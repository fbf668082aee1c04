package bench.driver;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;

/** Keeps connections to one shop, and loads it for a fraction of a second at a time. */
final class Client implements AutoCloseable {
    private static final int CONNECTIONS = 32;
    private static final long PATIENCE_MS = 30_000;
    private static final ByteBuffer OK = US_ASCII.encode("HTTP/1.1 200");

    private final Selector selector = Selector.open();
    private final ByteBuffer reply = ByteBuffer.allocateDirect(4096);

    Client(int port) throws IOException {
        for (int i = 0; i < CONNECTIONS; i++) {
            SocketChannel channel = SocketChannel.open(new InetSocketAddress("127.0.0.1", port));
            channel.setOption(StandardSocketOptions.TCP_NODELAY, true).configureBlocking(false);
            channel.register(selector, SelectionKey.OP_READ);
        }
    }

    /** Returns requests per second. The shop's replies are small enough to come in one piece. */
    double load(String path, long durationMs) throws IOException {
        ByteBuffer request = US_ASCII.encode("GET " + path + " HTTP/1.1\r\nHost: shop\r\n\r\n");
        long startNs = System.nanoTime();
        long replies = 0;
        for (SelectionKey key : selector.keys()) {
            ((SocketChannel)key.channel()).write(request.rewind());
        }
        for (int open = CONNECTIONS; open > 0; selector.selectedKeys().clear()) {
            if (selector.select(PATIENCE_MS) == 0) {
                throw new IOException("the shop does not answer");
            }
            for (SelectionKey key : selector.selectedKeys()) {
                SocketChannel channel = (SocketChannel)key.channel();
                if (channel.read(reply.clear()) < OK.remaining() || !reply.slice(0, OK.remaining()).equals(OK)) {
                    throw new IOException("the shop refused a request: " + US_ASCII.decode(reply.flip()));
                }
                replies++;
                if (System.nanoTime() - startNs < durationMs * 1_000_000) {
                    channel.write(request.rewind());
                } else {
                    open--;
                }
            }
        }
        return replies * 1e9 / (System.nanoTime() - startNs);
    }

    @Override
    public void close() throws IOException {
        for (SelectionKey key : selector.keys()) {
            key.channel().close();
        }
        selector.close();
    }
}
