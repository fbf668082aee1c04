package zookeeper;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;

/**
 * Load for the ZooKeeper on 127.0.0.1 whose port is the argument. Prints "loaded" once every session is at work, and
 * ends when stdin does, or after two minutes.
 */
public final class Writers {
    private static final int SESSIONS = 16;
    private static final int SESSION_TIMEOUT_MS = 30_000;
    private static final long LIMIT_NS = TimeUnit.MINUTES.toNanos(2);

    private Writers() {}

    public static void main(String[] args) throws Exception {
        CountDownLatch working = new CountDownLatch(SESSIONS);
        for (int i = 0; i < SESSIONS; i++) {
            ZooKeeper session = new ZooKeeper("127.0.0.1:" + args[0], SESSION_TIMEOUT_MS, event -> {});
            new Thread(() -> write(session, working)).start();
        }
        working.await();
        System.out.println("loaded");
        System.in.read();
        System.exit(0);
    }

    private static void write(ZooKeeper session, CountDownLatch working) {
        byte[] data = new byte[256];
        try {
            String node = session.create("/node", data, ZooDefs.Ids.OPEN_ACL_UNSAFE, CreateMode.EPHEMERAL_SEQUENTIAL);
            working.countDown();
            for (long startNs = System.nanoTime(); System.nanoTime() - startNs < LIMIT_NS;) {
                session.getData(node, true, null);
                session.setData(node, data, -1);
                session.getChildren("/", false);
            }
        } catch (KeeperException | InterruptedException e) {
            e.printStackTrace();
        }
        System.exit(1);
    }
}
