package dev.recordferry.database;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.recordferry.model.Column;
import dev.recordferry.model.Constraint;
import dev.recordferry.model.DataType;
import dev.recordferry.model.Digest;
import dev.recordferry.model.Table;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Translates another engine's table definitions into this engine's SQL. */
public interface DdlTranslator {
    /**
     * Converts another engine's name of a table, column or constraint. Converting the result again changes nothing.
     */
    String name(String foreign);

    /**
     * A table in this engine's SQL, written as its catalog would read it back.
     *
     * @param portable as {@link dev.recordferry.database.convert.PortableColumn} and {@link
     *     dev.recordferry.database.convert.SchemaTranslation} describe it, with this engine's names
     * @param omitted receives each feature of the table that this engine cannot create
     */
    Table table(Table portable, Consumer<String> omitted);

    /** Whether the {@link RowWriter} itself converts booleans and bits to numbers, and text to bytes. */
    default boolean convertsValues() {
        return false;
    }

    /** Whether a {@code JSON} column returns exactly the text that was stored. */
    default boolean keepsJsonText() {
        return true;
    }

    /** Whether {@link #table} accepts the kind {@code JSONB}, which is then used for a collection's documents. */
    default boolean hasJsonb() {
        return false;
    }

    /** Shortens a name to a limit in UTF-8 bytes. A shortened name ends in a digest, which keeps it unique. */
    static String shortenName(String name, int bytes) {
        if (name.getBytes(UTF_8).length <= bytes) {
            return name;
        }
        String digest = "_" + Digest.of(name).substring(0, 8);
        String start = name;
        while (start.getBytes(UTF_8).length + digest.length() > bytes) {
            start = start.substring(0, start.offsetByCodePoints(start.length(), -1));
        }
        return start + digest;
    }

    /** A portable column with its type and default in an engine's SQL. */
    static Column withSqlType(Column portable, String type, @Nullable String collation, @Nullable String defaultValue) {
        DataType of = portable.type();
        return new Column(
                portable.name(),
                portable.number(),
                new DataType(type, of.kind(), of.size(), of.scale(), false),
                portable.nullable(),
                collation,
                defaultValue,
                null,
                List.of(),
                portable.identity(),
                null,
                portable.withheld());
    }

    /** A portable constraint with its definition in an engine's SQL. */
    static Constraint withDefinition(Constraint portable, String definition) {
        return new Constraint(
                portable.name(),
                portable.kind(),
                portable.columns(),
                true,
                definition,
                portable.references(),
                portable.referencedColumns());
    }
}
