package com.acme.shop;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.catalina.Lifecycle;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.core.StandardContext;
import org.apache.catalina.startup.Tomcat;
import org.apache.log4j.LogManager;
import org.apache.tomcat.SimpleInstanceManager;

/**
 * A small shop on embedded Tomcat with two bottlenecks: its log (see {@link Logging}) and {@link Prices}.
 *
 * <p>"drive SECONDS" sends its own requests. "serve SECONDS" waits for another program to ask for /browse and
 * /checkout on the port that it prints. Its files go to the folder in the property shop.home.
 */
public final class Shop {
    static final String HOST = "127.0.0.1";

    private Shop() {}

    public static void main(String[] args) throws IOException, InterruptedException, LifecycleException {
        if (args.length != 2 || !args[0].matches("drive|serve") || !args[1].matches("[0-9]{1,4}")) {
            System.err.println("Usage: java [-Dshop.home=DIR] [-Dshop.asyncAudit=true] Shop drive|serve SECONDS");
            System.exit(2);
        }
        Duration time = Duration.ofSeconds(Integer.parseInt(args[1]));
        Path home = Files.createDirectories(Path.of(System.getProperty("shop.home", "shop")).toAbsolutePath());

        Logging.configure(home, Boolean.getBoolean("shop.asyncAudit"));
        Tomcat tomcat = start(home);
        try {
            int port = tomcat.getConnector().getLocalPort();
            System.out.println("Shop listening on http://" + HOST + ":" + port);
            if (args[0].equals("drive")) {
                long requests = Customers.visit(port, time);
                System.out.println("Served " + requests + " requests in " + time.toSeconds() + " s");
            } else {
                Thread.sleep(time.toMillis());
            }
        } finally {
            tomcat.stop();
            tomcat.destroy();
            LogManager.shutdown();
        }
    }

    private static Tomcat start(Path home) throws LifecycleException {
        Logger.getLogger("").setLevel(Level.SEVERE);
        Tomcat tomcat = new Tomcat();
        tomcat.setBaseDir(home.resolve("tomcat").toString());
        tomcat.setPort(0);
        tomcat.getConnector().setProperty("address", HOST);
        tomcat.getConnector().setProperty("maxKeepAliveRequests", "-1");

        // Tomcat.addContext would process annotations, and jakarta.annotation is not among the embedded jars.
        StandardContext context = new StandardContext();
        context.setPath("");
        context.setInstanceManager(new SimpleInstanceManager());
        context.addLifecycleListener(event -> {
            if (event.getType().equals(Lifecycle.CONFIGURE_START_EVENT)) {
                context.setConfigured(true);
            }
        });
        tomcat.getHost().addChild(context);
        Tomcat.addServlet(context, "shop", new ShopServlet()).addMapping("/*");
        tomcat.start();
        return tomcat;
    }
}
