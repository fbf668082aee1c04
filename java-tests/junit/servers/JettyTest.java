package junit.servers;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import junit.harness.Setup;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Debian's jetty9 under jetty.sh, serving its welcome page. No code runs but its own. */
class JettyTest extends ServerSupport {
    private static final Path HOME = Path.of("/usr/share/jetty9");

    @ParameterizedTest
    @EnumSource
    void idleAndUnderLoad(Mode mode) throws Exception {
        Files.write(base.resolve("start.ini"),
                    List.of("--module=deploy,http,jsp,jstl,websocket,ext,resources,requestlog",
                            "jetty.http.host=" + HOST, "jetty.http.port=" + port));
        for (String folder : List.of("lib/ext", "logs", "resources", "temp", "webapps")) {
            Files.createDirectories(base.resolve(folder));
        }
        run("cp", "-RL", HOME.resolve("default-root"), base.resolve("webapps/root"));
        start(Map.of("JETTY_HOME", HOME, "JETTY_BASE", base, "JETTY_RUN", base, "TMPDIR", base.resolve("temp"), "JAVA",
                     usable(Setup.JAVA_HOME).resolve("bin/java"), "JAVA_OPTIONS", flags(mode)),
              HOME.resolve("bin/jetty.sh"), "run");
        HttpLoad load = new HttpLoad(port, "/index.html");
        load.getOnce();

        Report idle = record("jetty-idle");
        Report busy = load.during(() -> {
            reset();
            return record("jetty-load");
        });
        stop();
        idle.assertBottleneck("none");
        busy.assertApplicationIs("org.eclipse.jetty.");
    }
}
