package junit.servers;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.List;
import junit.harness.Child;
import junit.harness.Node;
import junit.harness.Profile;

/** One recording of a server, as text and as JSON. */
record Report(Path text, Profile profile) {
    void assertBottleneck(String expected) {
        assertEquals(expected, profile.string("bottleneck"), this::toString);
    }

    void assertVerdictNames(String frame) {
        assertTrue(verdict().contains(frame), () -> "no " + frame + " in " + this);
    }

    /** The application's frames are those of this package, all but lambdas' generated ones, and the text shows some. */
    void assertApplicationIs(String prefix) {
        List<Node> frames = profile.list("frames");
        for (Node frame : frames) {
            String name = frame.string("class");
            assertEquals(name.startsWith(prefix) && !name.endsWith("$$Lambda"), frame.isTrue("application"),
                         () -> "whether " + frame.place() + " is the application's, in " + this);
        }
        String shown = Child.read(text);
        assertTrue(frames.stream().anyMatch(frame -> frame.isTrue("application") && shown.contains(spelled(frame))),
                   () -> "no frame of " + prefix + " is shown by " + this);
    }

    @Override
    public String toString() {
        return text + ", whose verdict is:\n" + verdict() + "\n";
    }

    private String verdict() {
        return String.join("\n", profile.strings("verdict"));
    }

    private static String spelled(Node frame) {
        return "." + frame.string("method") + "(" + frame.string("file") + ":";
    }
}
