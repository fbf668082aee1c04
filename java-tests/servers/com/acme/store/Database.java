package com.acme.store;

/** An H2 database in memory, with a query that is slow. */
final class Database {
    static final String DRIVER = "org.h2.Driver";
    /** Each connection has a database of its own, so that none waits for another inside H2. */
    static final String URL = "jdbc:h2:mem:;INIT=CREATE ALIAS PAUSE FOR 'java.lang.Thread.sleep(long)'";
    static final String SLOW_QUERY = "CALL PAUSE(40)";
    static final int POOL_SIZE = 2;

    private Database() {}
}
