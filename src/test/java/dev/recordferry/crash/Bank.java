package dev.recordferry.crash;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.testing.TestDatabase;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** Accounts whose balances always add up to the same total, so that any state but a consistent one shows. */
final class Bank {
    static final int ACCOUNTS = 40;
    static final String TOTAL = Integer.toString(ACCOUNTS * 1000);

    private final TestDatabase source;
    private final Random random;
    private final List<Integer> accounts = new ArrayList<>();
    private int nextId = ACCOUNTS;

    Bank(TestDatabase source, long seed) {
        this.source = source;
        this.random = new Random(seed);
        IntStream.range(0, ACCOUNTS).forEach(accounts::add);
        source.run("""
                CREATE TABLE account (id int PRIMARY KEY, seat int NOT NULL UNIQUE, balance bigint NOT NULL);
                CREATE TABLE payment (id int PRIMARY KEY, account int NOT NULL, amount int NOT NULL,
                  FOREIGN KEY (account) REFERENCES account (id));
                INSERT INTO account VALUES
                """
                + accounts.stream().map(id -> "(" + id + ", " + id + ", 1000)").collect(joining(", ")));
        trade();
    }

    /** Commits enough transactions to insert, update and delete rows. */
    void trade() {
        try (Sql sql = source.open()) {
            for (int i = 0; i < 10; i++) {
                transact(sql, i);
            }
        }
    }

    /** Trades on another thread until that is closed. */
    Repeating keepTrading() {
        return new Repeating(Duration.ofMillis(20), this::trade);
    }

    /** Reads the total on another thread until that is closed, and fails if it is ever wrong. */
    static Repeating keepAuditing(TestDatabase target) {
        return new Repeating(
                Duration.ofMillis(20),
                () -> assertThat(target.value("SELECT SUM(balance) FROM account"))
                        .isEqualTo(TOTAL));
    }

    private void transact(Sql sql, int turn) {
        Collections.shuffle(accounts, random);
        int from = accounts.get(0);
        int to = accounts.get(1);
        sql.run("BEGIN");
        switch (turn % 5) {
            case 0 -> {
                accounts.add(nextId);
                sql.run("INSERT INTO account VALUES (?, ?, 0)", nextId, nextId);
                pay(sql, from, nextId++, 500);
            }
            case 1 -> {
                pay(sql, from, to, sql.number("SELECT balance FROM account WHERE id = ?", from));
                sql.run("DELETE FROM payment WHERE account = ?", from);
                sql.run("DELETE FROM account WHERE id = ?", from);
                accounts.remove(0);
            }
            case 2 -> swapSeats(sql, from, to);
            default -> pay(sql, from, to, random.nextInt(1, 100));
        }
        sql.run("COMMIT");
    }

    private void pay(Sql sql, int from, int to, long amount) {
        sql.run("UPDATE account SET balance = balance - ? WHERE id = ?", amount, from);
        sql.run("UPDATE account SET balance = balance + ? WHERE id = ?", amount, to);
        sql.run("INSERT INTO payment VALUES (?, ?, ?)", nextId++, to, amount);
    }

    private static void swapSeats(Sql sql, int one, int other) {
        long first = sql.number("SELECT seat FROM account WHERE id = ?", one);
        long second = sql.number("SELECT seat FROM account WHERE id = ?", other);
        sql.run("UPDATE account SET seat = -1 WHERE id = ?", one);
        sql.run("UPDATE account SET seat = ? WHERE id = ?", first, other);
        sql.run("UPDATE account SET seat = ? WHERE id = ?", second, one);
    }

    /** Adds a table of 65,536 rows, which an importer that creates it may load on several connections. */
    void addArchive() {
        source.run("""
                CREATE TABLE archive (id int PRIMARY KEY, code int NOT NULL UNIQUE);
                INSERT INTO archive VALUES (0, 0)""");
        try (Sql sql = source.open()) {
            for (int rows = 1; rows < 1 << 16; rows *= 2) {
                sql.run("INSERT INTO archive SELECT id + ?, code - ? FROM archive", rows, rows);
            }
        }
    }
}
