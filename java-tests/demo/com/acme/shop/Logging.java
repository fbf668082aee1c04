package com.acme.shop;

import java.io.IOException;
import java.nio.file.Path;
import org.apache.log4j.Appender;
import org.apache.log4j.AsyncAppender;
import org.apache.log4j.FileAppender;
import org.apache.log4j.Layout;
import org.apache.log4j.Level;
import org.apache.log4j.Logger;
import org.apache.log4j.PatternLayout;
import org.apache.log4j.WriterAppender;
import org.apache.log4j.spi.Filter;
import org.apache.log4j.spi.LoggingEvent;

/**
 * The main bottleneck. log4j 1.2 holds a logger's lock while its appenders write, and the audit appender is on the
 * root logger: while one checkout flushes its record to the slow volume, every request that logs anything waits.
 * The fix hands audit records to a background thread, which writes them in batches.
 */
final class Logging {
    static final String AUDIT = "audit";

    private Logging() {}

    static void configure(Path home, boolean asyncAudit) throws IOException {
        WriterAppender volume = new WriterAppender(layout(), new AuditVolume(home.resolve("audit.log")));
        Appender audit = asyncAudit ? inBackground(volume) : volume;
        audit.addFilter(new Filter() {
            @Override
            public int decide(LoggingEvent event) {
                return event.getLoggerName().equals(AUDIT) ? ACCEPT : DENY;
            }
        });

        Logger root = Logger.getRootLogger();
        root.setLevel(Level.INFO);
        root.addAppender(new FileAppender(layout(), home.resolve("shop.log").toString(), false, true, 8192));
        root.addAppender(audit);
    }

    private static Appender inBackground(WriterAppender volume) {
        volume.setImmediateFlush(false);
        AsyncAppender queue = new AsyncAppender();
        queue.setBufferSize(4096);
        queue.addAppender(volume);
        return queue;
    }

    /** A layout is not thread-safe, so each appender has its own. */
    private static Layout layout() {
        return new PatternLayout("%d %p [%t] %c: %m%n");
    }
}
