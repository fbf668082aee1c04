package workloads;

/**
 * Makes one recording, N.json, for each N, with every Nth allocation of the agent failing, until N is more than a
 * recording makes. Arguments: the library built from starved.c, the step from one N to the next, and when allocations
 * fail: "always", or only while "recording". Prints "N FAILURES" for each, and at the end the blocks that leaked.
 */
public final class Starved {
    static final class Lock {}

    public static final int WAITS = 2;

    private static final Lock LOCK = new Lock();
    private static int work;

    /** 0 for never. Returns the number of failures since the last call. */
    private static native long failEvery(int period);

    private static native long liveBlocks();

    /** Calls Agent_OnAttach, as jcmd would at a hundred times the cost. */
    private static native boolean tellAgent(String options);

    public static void main(String[] args) {
        System.load(args[0]);
        int step = Integer.parseInt(args[1]);
        boolean always = args[2].equals("always");
        record(0, always);
        long blocks = liveBlocks();
        long failures = 1;
        for (int period = 1; failures > 0; period += step) {
            failures = record(period, always);
            System.out.println(period + " " + failures);
        }
        record(0, always);
        System.out.println("leaked " + (liveBlocks() - blocks));
    }

    private static long record(int period, boolean always) {
        failEvery(always ? period : 0);
        boolean started = tellAgent("quiet,log=waits.log,file=" + period + ".json" + (always ? ",file=locks.txt" : ""));
        if (!always) {
            failEvery(period);
        }
        if (started) {
            Stage.contend(LOCK, WAITS, 0, Starved::enter);
        }
        boolean mayRun = started && !(always && tellAgent("stop"));
        long failures = failEvery(0);
        // A stop that fails may have stopped the recording all the same, and failed to write its reports.
        boolean runs = mayRun && (!always || tellAgent("dump"));
        if (runs && !tellAgent("stop")) {
            throw new IllegalStateException("cannot stop after failing every " + period);
        }
        return failures;
    }

    static void enter() {
        synchronized (LOCK) {
            work++;
        }
    }
}
