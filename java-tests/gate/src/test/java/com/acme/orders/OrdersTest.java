package com.acme.orders;

import static org.junit.Assert.assertEquals;

import java.sql.SQLException;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.Test;

public class OrdersTest {
    @Test
    public void noOrderIsLost() throws SQLException, InterruptedException {
        ExecutorService customers = Executors.newFixedThreadPool(6);
        try (Orders orders = new Orders("many")) {
            Callable<Void> order = () -> {
                orders.place(100);
                return null;
            };
            customers.invokeAll(Collections.nCopies(1500, order));
            assertEquals(1500 * 120, orders.total());
        } finally {
            customers.shutdown();
        }
    }
}
