package workloads;

import java.io.IOException;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.Scanner;

/** For each number on stdin, loads that many copies of a class, makes one wait in each, and has them all unloaded. */
public final class Reloads {
    private static final int MOST_COLLECTIONS = 50;

    public static final class Plugin implements Runnable {
        private int work;

        @Override
        public void run() {
            synchronized (this) { // @plugin
                work++;
            }
        }
    }

    public static void main(String[] args) throws IOException, ReflectiveOperationException {
        for (Scanner stdin = new Scanner(System.in); stdin.hasNextInt();) {
            List<Reference<ClassLoader>> loaders = new ArrayList<>();
            for (int i = stdin.nextInt(); i > 0; i--) {
                loaders.add(contendInACopy());
            }
            for (int i = 0; !loaders.isEmpty(); i++) {
                if (i == MOST_COLLECTIONS) {
                    throw new IllegalStateException(loaders.size() + " class loaders are never collected");
                }
                Stage.hold(10L * i);
                System.gc();
                loaders.removeIf(loader -> loader.get() == null);
            }
            System.out.println("done");
        }
    }

    private static Reference<ClassLoader> contendInACopy() throws IOException, ReflectiveOperationException {
        URL[] path = {Reloads.class.getProtectionDomain().getCodeSource().getLocation()};
        try (URLClassLoader loader = new URLClassLoader(path, null)) {
            Runnable plugin = (Runnable)loader.loadClass(Plugin.class.getName()).getConstructor().newInstance();
            Thread waiter = new Thread(plugin);
            synchronized (plugin) {
                waiter.start();
                Stage.awaitBlocked(waiter);
            }
            Stage.join(waiter);
            return new WeakReference<>(loader);
        }
    }
}
