package com.acme.store;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.apache.commons.dbcp2.BasicDataSource;

/** Runs a slow query on a small DBCP pool. */
final class Invoices {
    private final BasicDataSource pool = new BasicDataSource();

    Invoices() {
        pool.setDriverClassName(Database.DRIVER);
        pool.setUrl(Database.URL);
        pool.setMaxTotal(Database.POOL_SIZE);
    }

    void total() throws SQLException {
        try (Connection connection = pool.getConnection(); Statement statement = connection.createStatement()) {
            statement.execute(Database.SLOW_QUERY); // @culprit
        }
    }

    void close() throws SQLException {
        pool.close();
    }
}
