package org.apache.broker;

import java.io.IOException;
import workloads.Puppet;

/** A main class in a package that, under any other main class, would be a library's. */
public final class Broker {
    public static void main(String[] args) throws IOException {
        Puppet.main(args);
    }
}
