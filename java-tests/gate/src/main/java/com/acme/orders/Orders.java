package com.acme.orders;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** Orders in H2, behind HikariCP. Both have some contention of their own, which differs from run to run. */
public final class Orders implements AutoCloseable {
    private final HikariDataSource pool = new HikariDataSource();

    public Orders(String name) throws SQLException {
        pool.setJdbcUrl("jdbc:h2:mem:" + name);
        try (Connection connection = pool.getConnection(); Statement statement = connection.createStatement()) {
            statement.execute("create table orders (id identity, cents int)");
        }
    }

    public void place(int cents) throws SQLException, InterruptedException {
        int tax = askTaxService(cents);
        try (Connection connection = pool.getConnection();
             PreparedStatement insert = connection.prepareStatement("insert into orders (cents) values (?)")) {
            insert.setInt(1, cents + tax);
            insert.executeUpdate();
        }
    }

    public long total() throws SQLException {
        try (Connection connection = pool.getConnection(); Statement statement = connection.createStatement();
             ResultSet sum = statement.executeQuery("select sum(cents) from orders")) {
            sum.next();
            return sum.getLong(1);
        }
    }

    /** RecipeTest plants a lock by making this synchronized. */
    private int askTaxService(int cents) throws InterruptedException {
        Thread.sleep(2);
        return cents / 5;
    }

    @Override
    public void close() {
        pool.close();
    }
}
