package com.acme.store;

import jakarta.servlet.ServletException;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.sql.SQLException;

/** A web application whose pages are slow for one reason each. */
@WebServlet(urlPatterns = "/*", loadOnStartup = 1)
public final class StoreServlet extends HttpServlet {
    private static final long serialVersionUID = 1;

    private final transient Inventory inventory = new Inventory();
    private final transient Orders orders = new Orders();
    private final transient Reports reports = new Reports();
    private final transient Invoices invoices = new Invoices();
    private final transient Exports exports = new Exports();

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response)
            throws IOException, ServletException {
        try {
            switch (request.getPathInfo()) {
            case "/monitor" -> inventory.reserve();
            case "/logback" -> orders.place();
            case "/hikari" -> reports.build();
            case "/dbcp" -> invoices.total();
            case "/query" -> exports.write();
            case "/backend" -> Backend.call("quote");
            case "/cpu" -> Thumbnails.render();
            case "/thread" -> response.getWriter().println(Thread.currentThread());
            default -> response.setStatus(HttpServletResponse.SC_NOT_FOUND);
            }
        } catch (SQLException e) {
            throw new ServletException(e);
        }
    }

    @Override
    public void destroy() {
        reports.close();
        try {
            invoices.close();
            exports.close();
        } catch (SQLException e) {
            log("cannot close the pool", e);
        }
    }
}
