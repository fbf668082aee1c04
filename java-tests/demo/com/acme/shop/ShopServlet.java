package com.acme.shop;

import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.concurrent.ThreadLocalRandom;

/** Answers /browse, /checkout and /health with one line of text. */
final class ShopServlet extends HttpServlet {
    private static final long serialVersionUID = 1;

    private final transient Prices prices = new Prices();
    private final transient Catalog catalog = new Catalog(prices);
    private final transient Checkout checkout = new Checkout(prices);

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
        int item = ThreadLocalRandom.current().nextInt(Prices.ITEMS);
        response.setContentType("text/plain");
        if ("/browse".equals(request.getPathInfo())) {
            response.getWriter().println(catalog.browse(item));
        } else if ("/checkout".equals(request.getPathInfo())) {
            response.getWriter().println(checkout.buy(item));
        } else if ("/health".equals(request.getPathInfo())) {
            response.getWriter().println("ok");
        } else {
            response.sendError(HttpServletResponse.SC_NOT_FOUND);
        }
    }
}
