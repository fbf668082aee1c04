package com.acme.store;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;

/** Runs a slow query on a small HikariCP pool. */
final class Reports {
    private final HikariDataSource pool = new HikariDataSource();

    Reports() {
        pool.setDriverClassName(Database.DRIVER);
        pool.setJdbcUrl(Database.URL);
        pool.setMaximumPoolSize(Database.POOL_SIZE);
    }

    void build() throws SQLException {
        try (Connection connection = pool.getConnection(); Statement statement = connection.createStatement()) {
            statement.execute(Database.SLOW_QUERY); // @culprit
        }
    }

    void close() {
        pool.close();
    }
}
