package workloads;

import java.util.Hashtable;
import java.util.Map;

/** Eight threads read a Hashtable about a thousand times a second each. Ten times a second, one exports it slowly. */
public final class SlowExport {
    private static final Map<Integer, Integer> TABLE = new Hashtable<>();

    public static void main(String[] args) {
        for (int i = 0; i < 4; i++) {
            TABLE.put(i, i);
        }
        for (int i = 1; i <= 8; i++) {
            Cast.repeat("reader-" + i, () -> {
                TABLE.get(1);
                Stage.hold(1);
            });
        }
        Cast.repeat("exporter", () -> {
            export();
            Stage.hold(60);
        });
        Cast.awaitEnd();
    }

    static void export() {
        TABLE.forEach((key, value) -> Stage.hold(10));
    }
}
