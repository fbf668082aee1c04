package workloads;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.Executor;
import java.util.concurrent.Phaser;

/**
 * A finished wait, then a deadlock that lasts until stdin is closed, among names that mean something to HTML, JSON,
 * a line-based format or a terminal. javac allows no such class or file name, but the JVM does.
 */
public final class OddNames {
    private static final String ODD = "\"'\\</script><b>;\n\t\r\u001b[2J\u009b";
    public static final String THREAD = "thread" + ODD;
    public static final String FILE = "file" + ODD;
    /** The JVM refuses ";" and "[" in a class's name, and takes "/" for the end of a package's. */
    public static final String CLASS = "workloads.Odd\"'\\<script><b>\n\t\r\u001bc\u009b";

    /** Loaded as CLASS, from FILE. */
    public static final class Template implements Executor {
        @Override
        public synchronized void execute(Runnable task) {
            task.run();
        }
    }

    private static final class Loader extends ClassLoader {
        Class<?> defineOdd() throws IOException {
            StringBuilder bytes = new StringBuilder();
            try (InputStream in = OddNames.class.getResourceAsStream("OddNames$Template.class")) {
                for (int next = in.read(); next >= 0; next = in.read()) {
                    bytes.append((char)next);
                }
            }
            byte[] odd = bytes.toString()
                                 .replace(constant("workloads/OddNames$Template"), constant(CLASS.replace('.', '/')))
                                 .replace(constant("OddNames.java"), constant(FILE))
                                 .getBytes(ISO_8859_1);
            return defineClass(null, odd, 0, odd.length);
        }

        /** A short string as a class file has it, one character to a byte. */
        private static String constant(String text) {
            String bytes = new String(text.getBytes(UTF_8), ISO_8859_1);
            return "\1\0" + (char)bytes.length() + bytes;
        }
    }

    public static void main(String[] args) throws IOException, ReflectiveOperationException {
        Class<?> odd = new Loader().defineOdd();
        Executor first = (Executor)odd.getConstructor().newInstance();
        Executor second = (Executor)odd.getConstructor().newInstance();
        Stage.contend(first, 1, 20, () -> {
            Thread.currentThread().setName(THREAD);
            first.execute(() -> {});
        });

        Phaser bothHold = new Phaser(2);
        nest(first, second, bothHold);
        nest(second, first, bothHold);
        System.in.read();
    }

    private static void nest(Executor outer, Executor inner, Phaser bothHold) {
        Runnable inside = () -> {
            bothHold.arriveAndAwaitAdvance();
            inner.execute(() -> {});
        };
        new Stage.Waiter(THREAD, () -> outer.execute(inside)).start();
    }
}
