package junit.host;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import junit.harness.Child;
import junit.harness.JvmTest;
import junit.harness.Profile;
import junit.harness.Setup;
import junit.harness.WindowsOnly;
import org.junit.jupiter.api.Test;
import workloads.Puppet;

/** The agent with Windows' paths, files and way of attaching. */
@WindowsOnly
class WindowsAgentTest extends JvmTest {
    @Test
    void pathsMayHaveDrivesEitherSlashAndAccents() throws IOException {
        Path folder = Files.createDirectory(dir.resolve("my größe"));
        String options =
                String.join(",", "file=" + Setup.spelled(folder.resolve("drive-é.json")),
                            "file=Z:" + folder.resolve("forward.json"), "file=my größe\\relative.json",
                            "file=Z:my größe\\%p.json", "log=" + Setup.spelled(folder.resolve("ü.log")), "file=NUL");
        Child child = jvm(Puppet.class, "contend 2", "pid").onlyOptions(options).run();
        List<String> reports = List.of(pid(child) + ".json", "drive-é.json", "forward.json", "relative.json");
        for (String name : reports) {
            assertEquals(2, waits(folder.resolve(name)));
            assertTrue(child.notices().contains("jlockprof: report written to " + Setup.spelled(folder.resolve(name))),
                       child::stderr);
        }
        assertEquals(2, logged(folder.resolve("ü.log")));
        assertEquals(Stream.concat(reports.stream(), Stream.of("ü.log")).toList(), names(folder));
    }

    @Test
    void pathMayBeLongerThanMaxPath() throws IOException {
        Path report = Files.createDirectories(dir.resolve("a".repeat(150)).resolve("b".repeat(150))).resolve("a.json");
        jvm(Puppet.class, "contend 1").onlyOptions("file=" + Setup.spelled(report)).run();
        assertEquals(1, waits(report));
    }

    @Test
    void forbiddenCharacterIsRefusedAtTheStart() {
        Child child = jvm(Puppet.class).onlyOptions("file=a|b.txt").start().awaitExit(1);
        assertTrue(child.stderr().contains("cannot write the report"), child::stderr);
    }

    @Test
    void existingReportIsReplacedAgainAndAgain() throws IOException {
        Path earlier = Files.createLink(dir.resolve("earlier"), Files.writeString(dir.resolve("locks.txt"), "old"));
        Child child = jvm(Puppet.class).watched().start();
        for (long count : List.of(1L, 2L)) {
            child.ask("contend 1")
                    .awaitProfile(profile -> Profile.sum(profile.sitesIn(Puppet.class), "waits") == count);
        }
        assertEquals("exit", child.finish().profile().reason());
        assertTrue(child.text().contains("Puppet.enter"), child::text);
        assertEquals("old", Child.read(earlier));
    }

    @Test
    void whatAKilledJvmLeftIsSweptUp() throws IOException {
        Path out = Files.createDirectory(dir.resolve("out"));
        for (String name : List.of(".é.json.lock", ".é.json.0123456789abcdef.tmp", "other.tmp")) {
            Files.createFile(out.resolve(name));
        }
        jvm(Puppet.class).onlyOptions("file=out\\é.json").run();
        assertEquals(List.of("other.tmp", "é.json"), names(out));
    }

    @Test
    void secondJvmLeavesTheFirstOnesFilesAlone() {
        Child first = jvm(Puppet.class).options("log=waits.log").start().ask("contend 1");
        long second = pid(jvm(Puppet.class, "contend 3", "pid").options("log=waits.log").run());
        first.finish();
        assertEquals(1, waits(dir.resolve("locks.json")));
        assertEquals(1, logged(dir.resolve("waits.log")));
        assertEquals(3, waits(dir.resolve("locks." + second + ".json")));
        assertEquals(3, logged(dir.resolve("waits." + second + ".log")));
    }

    @Test
    void reportGoesToTheTemporaryFolderWhenItCannotBeReplaced() throws IOException {
        Child child = jvm(Puppet.class, "pid").onlyOptions("file=a.json").start();
        long pid = pid(child);
        child.awaitLine("done");
        Files.createDirectory(dir.resolve("a.json"));
        child.ask("contend 1").finish();
        String name = "jlockprof-" + pid + "-a.json";
        String notice = child.notices().get(child.notices().size() - 1);
        assertTrue(notice.matches(".*report written to C:.*Temp/" + name), child::stderr);
        String spare = notice.substring(notice.indexOf("C:") + 3).replace('\\', '/');
        Path report = Path.of(System.getenv("WINEPREFIX"), "drive_c", spare);
        assertEquals(1, waits(report));
        Files.delete(report);
    }

    @Test
    void jcmdStartsDumpsAndStopsAndAMistakeDoesNoHarm() {
        Child jvm = jvm(Puppet.class, "pid").withoutAgent().start();
        long pid = pid(jvm);
        jvm.awaitLine("done");
        assertTrue(jcmd(pid, "\"start,file=" + Setup.spelled(dir.resolve("locks.json")) + "\""), jvm::stderr);
        jvm.ask("contend 2");
        assertFalse(jcmd(pid, "\"stop,file=absent\\a.txt\""));
        assertTrue(jcmd(pid, "\"dump,file=now.json\""), jvm::stderr);
        assertEquals(2, waits(dir.resolve("now.json")));
        jvm.ask("contend 1");
        assertTrue(jcmd(pid, "stop"), jvm::stderr);
        assertEquals("stop", jvm.ask("contend 1").finish().profile().reason());
        assertEquals(3, waits(dir.resolve("locks.json")));
    }

    /** Whether the agent agreed. */
    private boolean jcmd(long pid, String options) {
        Child jcmd = process(Setup.tool("jcmd"), "" + pid, "JVMTI.agent_load", Setup.spelled(Setup.LIBRARY), options);
        assertTrue(jcmd.finish().stdout().contains("return code: "), jcmd::stdout);
        return jcmd.stdout().contains("return code: 0");
    }

    /** Wine numbers processes in its own way. */
    private static long pid(Child puppet) {
        return Long.parseLong(puppet.awaitLine("pid ").substring("pid ".length()));
    }

    private static long waits(Path report) {
        return Profile.read(report).site(Puppet.class, "enter").waits();
    }

    private static long logged(Path log) {
        return Child.read(log).lines().filter(line -> line.contains("Puppet$Lock")).count();
    }

    private static List<String> names(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.map(file -> file.getFileName().toString()).sorted().toList();
        }
    }
}
