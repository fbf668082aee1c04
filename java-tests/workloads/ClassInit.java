package workloads;

import java.net.URL;
import java.net.URLClassLoader;

/**
 * A wait for a class-initialisation lock. HotSpot holds that lock while it verifies the class, and verifying can
 * call a class loader: this one lets a second thread run into the lock before it answers.
 */
public final class ClassInit extends URLClassLoader {
    static {
        registerAsParallelCapable();
    }

    public static final class User implements Runnable {
        @Override
        public void run() {
            Verified.make(); // @use
        }
    }

    static class Base {}

    static final class Derived extends Base {}

    static final class Verified {
        /** The verifier loads Base to check this conversion. */
        static Base make() {
            return new Derived();
        }
    }

    private Runnable user;
    private Thread waiter;

    private ClassInit() {
        super(new URL[] {ClassInit.class.getProtectionDomain().getCodeSource().getLocation()}, null);
    }

    public static void main(String[] args) throws Exception {
        try (ClassInit loader = new ClassInit()) {
            loader.user = (Runnable)loader.loadClass(User.class.getName()).getConstructor().newInstance();
            loader.user.run();
            Stage.join(loader.waiter);
        }
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        if (name.endsWith("$Base") && waiter == null) {
            waiter = Stage.queue(1, user).get(0);
        }
        return super.findClass(name);
    }
}
