package junit.command;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import junit.harness.Child;
import junit.harness.CommandSupport;
import junit.harness.Profile;
import junit.harness.Setup;
import org.apache.broker.Broker;
import org.junit.jupiter.api.Test;
import workloads.Puppet;

/** The main class, app= and library= decide which frames are the application's. */
class WhoseCodeTest extends CommandSupport {
    @Test
    void theMainClassIsFoundBehindAJar() throws IOException {
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
        manifest.getMainAttributes().put(Attributes.Name.MAIN_CLASS, Broker.class.getName());
        manifest.getMainAttributes().put(Attributes.Name.CLASS_PATH, Setup.WORKLOADS.toUri().toString());
        new JarOutputStream(Files.newOutputStream(dir.resolve("my server.jar")), manifest).close();
        Child jvm = process(Setup.tool("java"), "-agentpath:" + Setup.LIBRARY + "=file=locks.json,every=100ms", "-jar",
                            "my server.jar");
        Profile fromTheStart = jvm.ask("hang 1").awaitProfile(profile -> profile.samplesOn("Lock") > 0);
        assertEquals(List.of("org.apache.broker", "workloads"), applicationPackages(fromTheStart));
        for (Profile profile : List.of(fromTheStart, interrupt(attach(jvm.pid())))) {
            assertEquals(Broker.class.getName(), profile.recording().string("main_class"));
            assertEquals(List.of("org.apache.broker"), profile.recording().strings("guessed_app"));
        }
    }

    @Test
    void aProfileRemembersItsOptionsAndTheCommandCanAmendThem() {
        Child jvm = jvm(Puppet.class, "library").options("app=java/util/Hashtable,library=workloads.,log=a.log").run();
        assertEquals(List.of("java.util.Hashtable"), applicationClasses(jvm.profile()));
        assertFalse(Child.read(dir.resolve("a.log")).contains("useLibrary"));
        assertEquals(jvm.text(), command("report", "locks.json").awaitExit(0).stdout());

        String amended = command("report", "locks.json", "--app", "workloads.*", "--library=java.util.Hashtable", "-o",
                                 "-", "-o", "b.json")
                                 .awaitExit(0)
                                 .stdout();
        assertEquals(List.of("workloads"), applicationPackages(read("b.json")));
        assertContains(amended, "from Puppet.useLibrary");
        assertFalse(jvm.text().contains("from Puppet.useLibrary"));
        assertEquals(amended, command("report", "b.json").awaitExit(0).stdout());

        assertContains(command("diff", "locks.json", "b.json", "--app", "Workloads").awaitExit(0).stderr(),
                       "--app Workloads matches no frame");
        assertRefused(command("report", "b.json", "--app", "a.b,c.d"), "repeat the option");
    }

    @Test
    void runAndAttachPassThemOn() {
        command("run", "--library", "workloads/Stage", "--app", "workloads", "-o", "run.json", "--", Setup.tool("java"),
                "-cp", Setup.WORKLOADS, Puppet.class.getName(), "library", "exit 0")
                .awaitExit(0);
        Child jvm = plainJvm();
        Child attach = awaitRecording(command("attach", jvm.pid(), "-d", "0", "-o", ATTACHED, "--app", "workloads.",
                                              "--library", "workloads.Stage"));
        jvm.ask("library");
        for (Profile profile : List.of(read("run.json"), interrupt(attach))) {
            assertEquals(List.of("workloads.Puppet"), applicationClasses(profile));
        }
    }

    private static List<String> applicationClasses(Profile profile) {
        return profile.list("frames")
                .stream()
                .filter(frame -> frame.isTrue("application"))
                .map(frame -> frame.string("class"))
                .distinct()
                .toList();
    }

    private static List<String> applicationPackages(Profile profile) {
        return applicationClasses(profile)
                .stream()
                .map(name -> name.substring(0, name.lastIndexOf('.')))
                .distinct()
                .sorted()
                .toList();
    }
}
