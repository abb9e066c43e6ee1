package dev.recordferry.database.mongodb;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.testing.Engine;
import dev.recordferry.testing.MongoDb;
import dev.recordferry.testing.Sync;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class MongoToSqlTest {
    private final MongoDb from = MongoDb.onReplicaSet();

    @TempDir
    Path folder;

    @ParameterizedTest
    @EnumSource
    void aCollectionIsAKeyAndADocument(Engine engine) {
        try (Sync sync = new Sync(from, engine.target(folder), folder)) {
            from.run(MongoSyncTest.uniqueIndex("people", "name"));
            from.insert(
                    "people",
                    "{_id: {$oid: '65a1b2c3d4e5f60718293a4b'}, name: 'Zoë'}",
                    "{_id: 'bob', name: 'B'}",
                    "{_id: 'Bob'}");
            sync.ferry().says("3 inserted", "the index one_name");
            from.set("people", "'bob'", "{name: 'Bob \"B\"'}");
            from.delete("people", "{_id: 'Bob'}");

            sync.ferry().says("1 updated, 1 deleted");

            assertThat(sync.target.rows("SELECT * FROM people"))
                    .containsExactlyInAnyOrder(
                            "65a1b2c3d4e5f60718293a4b|{\"_id\": {\"$oid\": \"65a1b2c3d4e5f60718293a4b\"}, \"name\": \"Zoë\"}",
                            "bob|{\"_id\": \"bob\", \"name\": \"Bob \\\"B\\\"\"}");
            sync.command("verify").succeeded().says("2 rows");
            sync.target.run("DELETE FROM people");
            sync.command("verify").failed(1, "2 missing");
        }
    }

    @Test
    void postgresHasJsonbAndNamesWhatThatCannotHold() {
        try (Sync sync = new Sync(from, Engine.POSTGRES.target(folder), folder)) {
            from.insert("c", "{_id: 1, price: {$numberDecimal: '1.50'}, zero: -0.0, tags: ['a']}");
            sync.ferry();
            assertThat(sync.target.rows("""
                    SELECT pg_typeof(_id), pg_typeof(document), document #>> '{price,$numberDecimal}', document -> 'zero',
                           (SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = 'c'::regclass AND contype <> 'n') FROM c"""))
                    .containsExactly("text|jsonb|1.50|{\"$numberDouble\": \"-0.0\"}|PRIMARY KEY (_id)");
            from.insert("c", "{_id: 2}", "{_id: 3, text: 'a\\u0000b'}");
            sync.export();

            sync.refuses("import", "c.document: 1 row with a value that jsonb cannot hold exactly: _id=3");
        }
    }

    @Test
    void sqlTablesAreRefusedByMongoDb() {
        try (Sync sync = new Sync(Engine.H2.source(folder), from, folder)) {
            sync.source.run("CREATE TABLE t (id int PRIMARY KEY)");
            sync.export();

            sync.command("import").failed(1, "takes only collections");

            assertThat(from.database.listCollectionNames()).containsOnly("recordferry_ledger", "recordferry_runs");
        }
    }
}
