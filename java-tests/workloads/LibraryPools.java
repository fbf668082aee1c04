package workloads;

import java.io.File;
import java.lang.reflect.Method;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URL;
import java.net.URLClassLoader;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.Callable;
import javax.sql.DataSource;

/**
 * Exhausts real pools. In each, the thread NAME has what the threads NAME-waiter-N need. The arguments are the jars,
 * which are used by reflection so that the other workloads do not need them.
 */
public final class LibraryPools {
    private static final String DATABASE = "jdbc:h2:mem:pools;DB_CLOSE_DELAY=-1;DB_CLOSE_ON_EXIT=FALSE";
    private static final String DRIVER = "org.h2.Driver";
    private static ClassLoader loader;
    private static DataSource hikari, dbcp, dbcptwo, tomcatdbcp, tomcatjdbc, mchange;

    private LibraryPools() {}

    public static void main(String[] jars) throws Exception {
        URL[] urls = new URL[jars.length];
        for (int i = 0; i < jars.length; i++) {
            urls[i] = new File(jars[i]).toURI().toURL();
        }
        loader = new URLClassLoader(urls);
        Thread.currentThread().setContextClassLoader(loader);
        hikari = configure("com.zaxxer.hikari.HikariDataSource", "setDriverClassName", DRIVER, "setJdbcUrl", DATABASE,
                           "setMaximumPoolSize", 1, "setConnectionTimeout", 0L);
        dbcp = configure("org.apache.commons.dbcp.BasicDataSource", "setDriverClassName", DRIVER, "setUrl", DATABASE,
                         "setMaxActive", 1);
        dbcptwo = configure("org.apache.commons.dbcp2.BasicDataSource", "setDriverClassName", DRIVER, "setUrl",
                            DATABASE, "setMaxTotal", 1);
        tomcatdbcp = configure("org.apache.tomcat.dbcp.dbcp2.BasicDataSource", "setDriverClassName", DRIVER, "setUrl",
                               DATABASE, "setMaxTotal", 1);
        tomcatjdbc = configure("org.apache.tomcat.jdbc.pool.DataSource", "setDriverClassName", DRIVER, "setUrl",
                               DATABASE, "setInitialSize", 1, "setMaxActive", 1, "setMaxWait", -1);
        mchange = configure("com.mchange.v2.c3p0.ComboPooledDataSource", "setDriverClass", DRIVER, "setJdbcUrl",
                            DATABASE, "setInitialPoolSize", 1, "setMinPoolSize", 1, "setMaxPoolSize", 1);
        exhaust("hikari", () -> report(hikari.getConnection()).close());
        exhaust("dbcp", () -> report(dbcp.getConnection()).close());
        exhaust("dbcptwo", () -> report(dbcptwo.getConnection()).close());
        exhaust("tomcatdbcp", () -> report(tomcatdbcp.getConnection()).close());
        exhaust("tomcatjdbc", () -> report(tomcatjdbc.getConnection()).close());
        exhaust("mchange", () -> report(mchange.getConnection()).close());
        try (ServerSocket mute = new ServerSocket(0, 50, InetAddress.getByName("127.0.0.1"))) {
            String url = "http://127.0.0.1:" + mute.getLocalPort();
            exhaustHttp("httpfour", "org.apache.http.impl.client.HttpClients", "org.apache.http.client.methods.HttpGet",
                        url, 2);
            exhaustHttp("httpfive", "org.apache.hc.client5.http.impl.classic.HttpClients",
                        "org.apache.hc.client5.http.classic.methods.HttpGet", url, 5);
            loadOnce();
            Scene.stay();
        }
    }

    private static DataSource configure(String type, Object... settings) throws Exception {
        DataSource source = (DataSource)loader.loadClass(type).getConstructor().newInstance();
        for (int i = 0; i < settings.length; i += 2) {
            call(source, (String)settings[i], settings[i + 1]);
        }
        return source;
    }

    private static void exhaust(String name, Scene.Job job) {
        Scene.holder(name, job);
        Scene.waiters(name + "-waiter", job);
    }

    private static Connection report(Connection connection) throws SQLException {
        connection.setReadOnly(Scene.dawdle());
        return connection;
    }

    private static void exhaustHttp(String name, String factory, String request, String url, int size)
            throws Exception {
        Object client = loader.loadClass(factory).getMethod("createDefault").invoke(null);
        Scene.Job get =
                () -> call(client, "execute", loader.loadClass(request).getConstructor(String.class).newInstance(url));
        for (int i = 0; i < size; i++) {
            Scene.awaitFrame(Scene.start(name, get), "fillBuffer");
        }
        Scene.waiters(name + "-waiter", get);
    }

    private static void loadOnce() throws Exception {
        Class<?> builder = loader.loadClass("com.google.common.cache.CacheBuilder");
        Object cache = builder.getMethod("build").invoke(builder.getMethod("newBuilder").invoke(null));
        Method get = loader.loadClass("com.google.common.cache.Cache").getMethod("get", Object.class, Callable.class);
        Scene.Job load = () -> get.invoke(cache, "", (Callable<Object>)Scene::dawdle);
        Scene.holder("guava", load);
        Scene.waiters("guava-waiter", load);
    }

    private static void call(Object target, String name, Object argument) throws ReflectiveOperationException {
        for (Method method : target.getClass().getMethods()) {
            Class<?>[] types = method.getParameterTypes();
            if (method.getName().equals(name) && types.length == 1 &&
                (types[0].isPrimitive() || types[0].isInstance(argument))) {
                method.invoke(target, argument);
                return;
            }
        }
        throw new NoSuchMethodException(name);
    }
}
