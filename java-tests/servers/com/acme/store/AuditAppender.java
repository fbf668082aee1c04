package com.acme.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.OutputStreamAppender;
import java.io.IOException;
import java.io.OutputStream;

/** Locks as logback's file and console appenders do, whose superclass it shares, but writes to the backend. */
public final class AuditAppender extends OutputStreamAppender<ILoggingEvent> {
    @Override
    public void start() {
        setOutputStream(new Shipper());
        super.start();
    }

    private static final class Shipper extends OutputStream {
        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            Backend.call(new String(bytes, offset, length, UTF_8)); // @culprit
        }

        @Override
        public void write(int oneByte) throws IOException {
            write(new byte[] {(byte)oneByte});
        }
    }
}
