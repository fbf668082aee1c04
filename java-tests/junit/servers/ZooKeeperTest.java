package junit.servers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import junit.harness.Child;
import junit.harness.Setup;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Debian's zookeeper, standalone, under zkServer.sh. That always runs /usr/bin/java. */
class ZooKeeperTest extends ServerSupport {
    private static final String CLIENT_CLASS_PATH = System.getProperty("jlockprof.zooKeeperClassPath");
    private static final int ANSWER_MS = 2000;

    @ParameterizedTest
    @EnumSource
    void idleAndUnderLoad(Mode mode) throws Exception {
        // The admin server and JMX would listen on every interface.
        Path config = Files.write(base.resolve("zoo.cfg"), List.of("tickTime=2000", "dataDir=" + base.resolve("data"),
                                                                   "clientPortAddress=" + HOST, "clientPort=" + port,
                                                                   "admin.enableServer=false"));
        Child server = start(Map.of("JMXDISABLE", true, "SERVER_JVMFLAGS", flags(mode)),
                             "/usr/share/zookeeper/bin/zkServer.sh", "start-foreground", config);
        server.await("the end of its start", this::isServing);

        Report idle = record("zookeeper-idle");
        Child writers =
                launch(List.of(Setup.tool("java"), "-Xmx128m", "-cp", CLIENT_CLASS_PATH), "zookeeper.Writers", port);
        writers.awaitLine("loaded");
        reset();
        Report busy = record("zookeeper-load");
        writers.finish();
        stop();
        idle.assertBottleneck("none");
        busy.assertApplicationIs("org.apache.zookeeper.");
    }

    /** Its port opens before it is ready. */
    private boolean isServing() {
        try (Socket socket = new Socket(HOST, port)) {
            socket.setSoTimeout(ANSWER_MS);
            socket.getOutputStream().write("srvr".getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8).contains("Mode: standalone");
        } catch (IOException notYet) {
            return false;
        }
    }
}
