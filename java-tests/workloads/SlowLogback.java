package workloads;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.encoder.PatternLayoutEncoder;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.OutputStreamAppender;
import java.io.IOException;
import java.io.OutputStream;

/** Four threads log through logback to a slow stream, until the input ends. */
public final class SlowLogback {
    public static void main(String[] args) throws IOException {
        LoggerContext context = new LoggerContext();
        PatternLayoutEncoder encoder = new PatternLayoutEncoder();
        encoder.setContext(context);
        encoder.setPattern("%m%n");
        encoder.start();
        OutputStreamAppender<ILoggingEvent> appender = new OutputStreamAppender<>();
        appender.setContext(context);
        appender.setEncoder(encoder);
        appender.setOutputStream(new SlowStream());
        appender.start();
        Logger logger = context.getLogger("shop");
        logger.addAppender(appender);
        for (int i = 0; i < 4; i++) {
            new Stage.Waiter("worker-" + i, () -> serve(logger)).start();
        }
        System.in.read();
    }

    private static void serve(Logger logger) {
        while (true) {
            logger.info("served");
            Stage.hold(1);
        }
    }

    private static final class SlowStream extends OutputStream {
        @Override
        public void write(int ignored) {
            // Only flushing is slow.
        }

        @Override
        public void flush() {
            Stage.hold(5);
        }
    }
}
