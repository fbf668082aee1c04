package junit.command;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import junit.harness.Child;
import junit.harness.JvmTest;
import junit.harness.Profile;
import junit.harness.Setup;
import junit.harness.WindowsOnly;
import org.junit.jupiter.api.Test;
import workloads.Names;
import workloads.Puppet;

/** jlockprof.exe. The names have characters that are in no single ANSI code page. */
@WindowsOnly
class WindowsCommandTest extends JvmTest {
    @Test
    void reportReadsFiltersPrintsAndReplacesInAnyAlphabet() throws IOException {
        String text = jvm(Names.class).run().text();
        Path profile = Files.move(dir.resolve("locks.json"), dir.resolve("замок 锁.json"));
        assertEquals(text, jlockprof("report", Setup.spelled(profile)).finish().stdout());

        Path filtered = Files.writeString(dir.resolve("结果🔒.json"), "old");
        Child report = jlockprof("report", ".\\замок 锁.json", "--filter", "*Größe𝒳", "-o", "结果🔒.json").finish();
        assertTrue(report.notices().contains("jlockprof: report written to 结果🔒.json"), report::stderr);
        assertEquals(1, Profile.read(filtered).list("sites").size());
        assertEquals(1, Profile.read(filtered).sitesOn("Größe𝒳").size());
    }

    @Test
    void diffFailsOnARegressionOnly() {
        jvm(Puppet.class).onlyOptions("file=before.json").run();
        jvm(Puppet.class, "contend 4 300").onlyOptions("file=après.json").run();
        Child worse = jlockprof("diff", "before.json", "après.json", "--fail-above", "10").awaitExit(1);
        assertTrue(worse.stdout().contains("Puppet.enter"), worse::stdout);
        jlockprof("diff", "après.json", "before.json", "--fail-above", "10").awaitExit(0);
    }

    @Test
    void refusalsNameTheWayOut() {
        assertTrue(
                jlockprof("report", "нет.json").awaitExit(2).stderr().contains("cannot read нет.json: No such file"));
        assertTrue(jlockprof("attach").awaitExit(2).stderr().contains("jcmd PID JVMTI.agent_load"));
        assertTrue(jlockprof("run", "java").awaitExit(2).stderr().contains("-agentpath:"));
    }
}
