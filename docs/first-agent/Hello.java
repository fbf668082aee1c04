package com.acme;

public final class Hello {
    private Hello() {}

    public static void main(String[] args) {
        new Hello().greet();
    }

    private void greet() {
        System.out.println("Hello");
    }
}
