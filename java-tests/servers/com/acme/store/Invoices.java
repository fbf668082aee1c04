package com.acme.store;

import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.apache.commons.dbcp2.BasicDataSource;

/** Calls the backend while it has a connection of a small DBCP pool. */
final class Invoices {
    private final BasicDataSource pool = new BasicDataSource();

    Invoices() {
        pool.setDriverClassName(Database.DRIVER);
        pool.setUrl(Database.URL);
        pool.setMaxTotal(Database.POOL_SIZE);
    }

    void total() throws IOException, SQLException {
        try (Connection connection = pool.getConnection(); Statement statement = connection.createStatement()) {
            statement.execute("SELECT 1");
            Backend.call("total"); // @culprit
        }
    }

    void close() throws SQLException {
        pool.close();
    }
}
