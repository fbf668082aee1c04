package com.acme.store;

import com.zaxxer.hikari.HikariDataSource;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;

/** Calls the backend while it has a connection of a small HikariCP pool. */
final class Reports {
    private final HikariDataSource pool = new HikariDataSource();

    Reports() {
        pool.setDriverClassName(Database.DRIVER);
        pool.setJdbcUrl(Database.URL);
        pool.setMaximumPoolSize(Database.POOL_SIZE);
    }

    void build() throws IOException, SQLException {
        try (Connection connection = pool.getConnection(); Statement statement = connection.createStatement()) {
            statement.execute("SELECT 1");
            Backend.call("build"); // @culprit
        }
    }

    void close() {
        pool.close();
    }
}
