package com.acme.store;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.apache.commons.dbcp2.BasicDataSource;

/** Runs a slow query, with a connection for everyone. H2 holds a monitor meanwhile, which pins before JDK 24. */
final class Exports {
    private static final int UNLIMITED = -1;

    private final BasicDataSource pool = new BasicDataSource();

    Exports() {
        pool.setDriverClassName(Database.DRIVER);
        pool.setUrl(Database.URL);
        pool.setMaxTotal(UNLIMITED);
        pool.setMaxIdle(UNLIMITED);
    }

    void write() throws SQLException {
        try (Connection connection = pool.getConnection(); Statement statement = connection.createStatement()) {
            statement.execute(Database.SLOW_QUERY); // @culprit
        }
    }

    void close() throws SQLException {
        pool.close();
    }
}
