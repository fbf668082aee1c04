package bench.driver;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Starts the programs that are measured. They run in the benchmark's working folder, and print name=number. */
record Jvm(Path home) {
    static final Path FOLDER = Path.of(System.getProperty("bench.folder"));
    static final Jvm DEFAULT = new Jvm(Path.of(System.getProperty("java.home")));
    private static final Pattern FIGURE = Pattern.compile("(\\w+)=([0-9][0-9.E-]*)");

    static Jvm of(int version) {
        return new Jvm(Path.of(System.getProperty("bench.jdk" + version)));
    }

    List<String> command(Variant variant, String classPath, String program) {
        List<String> command = new ArrayList<>(List.of(home.resolve("bin/java").toString(), "-Xmx1g"));
        command.addAll(variant.flags());
        command.addAll(List.of("-cp", classPath));
        command.addAll(List.of(program.split(" ")));
        return command;
    }

    /** program is a class in bench.load and its arguments. */
    Map<String, Double> run(Variant variant, String program) {
        return figures(command(variant, System.getProperty("bench.load") + ":.", "bench.load." + program));
    }

    /** What the command prints, and its wall_ms. */
    static Map<String, Double> figures(List<String> command) {
        long startNs = System.nanoTime();
        String output = output(command);
        double wallMs = (System.nanoTime() - startNs) / 1e6;
        Map<String, Double> figures = parse(output);
        figures.put("wall_ms", wallMs);
        return figures;
    }

    static Map<String, Double> parse(String output) {
        Map<String, Double> figures = new HashMap<>();
        FIGURE.matcher(output).results().forEach(match -> figures.put(match.group(1), Double.valueOf(match.group(2))));
        return figures;
    }

    /** The first such field in the last run's profile. */
    static double reported(String field) {
        Matcher match = Pattern.compile("\"" + field + "\": (\\d+)").matcher(read(FOLDER.resolve("locks.json")));
        return match.find() ? Double.parseDouble(match.group(1)) : Double.NaN;
    }

    static String output(List<String> command) {
        Path log = FOLDER.resolve("output.txt");
        Process process = start(command, log);
        try {
            if (!process.waitFor(2, TimeUnit.MINUTES) || process.exitValue() != 0) {
                throw new IllegalStateException(command + " failed or hung:\n" + read(log));
            }
            return read(log);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        } finally {
            process.destroyForcibly();
        }
    }

    static Process start(List<String> command, Path log) {
        try {
            return new ProcessBuilder(command)
                    .directory(FOLDER.toFile())
                    .redirectErrorStream(true)
                    .redirectOutput(log.toFile())
                    .start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static Path write(String name, String text) {
        try {
            return Files.writeString(FOLDER.resolve(name), text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
