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

/** What an engine makes of another engine's tables. */
public interface DdlTranslator {
    /** What another engine's name for a table, column or constraint becomes here. Its own results stay as they are. */
    String name(String foreign);

    /**
     * A table in this engine's SQL, spelled as its catalog would read it back.
     *
     * @param standard as {@link dev.recordferry.database.convert.PortableColumn} and {@link dev.recordferry.database.convert.SchemaTranslation} describe it, under the names of this engine
     * @param leftOut is told each thing that the table cannot have here
     */
    Table table(Table standard, Consumer<String> leftOut);

    /** Whether the {@link RowWriter} itself makes numbers of booleans and bits, and bytes of text. */
    default boolean convertsValues() {
        return false;
    }

    /** Whether a column of the kind {@code JSON} gives back the very text that it was given. */
    default boolean keepsJsonText() {
        return true;
    }

    /** Whether {@link #table} takes the kind {@code JSONB}, which a collection's documents then have. */
    default boolean hasJsonb() {
        return false;
    }

    /** The name itself if its UTF-8 has at most so many bytes; else its start and a digest, so that it stays unlike others. */
    static String shortened(String name, int bytes) {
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

    /** A standard column with its type and default in an engine's SQL. */
    static Column declared(Column standard, String type, @Nullable String collation, @Nullable String defaultValue) {
        DataType of = standard.type();
        return new Column(
                standard.name(),
                standard.number(),
                new DataType(type, of.kind(), of.size(), of.scale(), false),
                standard.nullable(),
                collation,
                defaultValue,
                null,
                List.of(),
                standard.identity(),
                null,
                standard.withheld());
    }

    /** A standard constraint in an engine's SQL. */
    static Constraint defined(Constraint standard, String definition) {
        return new Constraint(
                standard.name(),
                standard.kind(),
                standard.columns(),
                true,
                definition,
                standard.references(),
                standard.referencedColumns());
    }
}
