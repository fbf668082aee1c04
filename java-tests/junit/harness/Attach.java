package junit.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.time.Duration;

/** Speaks HotSpot's attach protocol to a child, a hundred times as fast as jcmd. See {@link Launch#attachable}. */
public final class Attach {
    private Attach() {}

    /** Gives the agent these options, and expects it to agree. */
    public static void order(Child jvm, String options) {
        assertTrue(tryOrder(jvm, options), () -> "the agent refused " + options + ": " + jvm.stderr());
    }

    public static boolean tryOrder(Child jvm, String options) {
        return load(jvm, Setup.LIBRARY, options);
    }

    static boolean load(Child jvm, Path library, String options) {
        return send(jvm, "load", library.toString(), "true", options).matches("0\n(return code: )?0\\s*");
    }

    static String threadDump(Child jvm) {
        return send(jvm, "threaddump", "", "", "");
    }

    private static String send(Child jvm, String... words) {
        return assertTimeoutPreemptively(Duration.ofNanos(Child.TIMEOUT_NS), () -> {
            try (SocketChannel socket = SocketChannel.open(UnixDomainSocketAddress.of(jvm.attachSocket()))) {
                socket.write(ByteBuffer.wrap(("1\0" + String.join("\0", words) + "\0").getBytes(UTF_8)));
                return new String(Channels.newInputStream(socket).readAllBytes(), UTF_8);
            } catch (IOException e) {
                throw new AssertionError("cannot attach" + jvm.output(), e);
            }
        });
    }
}
