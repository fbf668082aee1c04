package com.acme.orders;

import static org.junit.Assert.assertEquals;

import java.sql.SQLException;
import java.util.stream.IntStream;
import org.junit.Test;

/** Threads that load the same classes at once, as in any suite that runs in parallel. */
public class StartTest {
    @Test
    public void newShopsAreEmpty() {
        assertEquals(0, IntStream.range(0, 8).parallel().mapToLong(StartTest::totalOfNewShop).sum());
    }

    private static long totalOfNewShop(int number) {
        try (Orders orders = new Orders("shop" + number)) {
            return orders.total();
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }
}
