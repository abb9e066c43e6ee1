package dev.recordferry.database;

import static java.util.Objects.requireNonNull;

import dev.recordferry.model.Column;
import dev.recordferry.model.Constraint;
import dev.recordferry.model.DataType;
import dev.recordferry.model.Lines;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.bson.BsonDocument;
import org.bson.BsonObjectId;
import org.bson.BsonString;
import org.bson.BsonValue;
import org.bson.json.JsonMode;
import org.bson.json.JsonWriterSettings;
import org.bson.types.ObjectId;

/**
 * A collection as a table: the columns {@code _id} and {@code document}, and how BSON is spelled in them.
 *
 * <p>A document is Extended JSON, in the relaxed form wherever that gives the same BSON back and else in the canonical
 * one. It holds its {@code _id} too.
 */
public final class Documents {
    /** As in {@link Catalog#engine}. */
    public static final String ENGINE = "mongodb";

    public static final String ID = "_id";
    public static final String DOCUMENT = "document";

    private static final JsonWriterSettings EXACT = JsonWriterSettings.builder()
            .outputMode(JsonMode.RELAXED)
            // A plain number that fits 32 bits is read as an int.
            .int64Converter((value, writer) -> {
                if (value == value.intValue()) {
                    writer.writeStartObject();
                    writer.writeString("$numberLong", value.toString());
                    writer.writeEndObject();
                } else {
                    writer.writeNumber(value.toString());
                }
            })
            .build();

    /** A text that begins otherwise cannot be taken for JSON. */
    private static final Pattern BARE_TEXT = Pattern.compile("(?s)(?!(?:true|false|null)$)\\p{L}.*");

    private static final Pattern OBJECT_ID = Pattern.compile("[0-9a-f]{24}");

    private Documents() {}

    /** @param indexes all but that of {@code _id}, each with its specification as the definition */
    public static Table table(TableName name, List<Constraint> indexes) {
        List<Constraint> constraints = new ArrayList<>(indexes);
        constraints.add(0, new Constraint("_id_", Constraint.Kind.PRIMARY_KEY, List.of(ID), true, "", null, List.of()));
        return Table.of(
                name,
                List.of(column(ID, "id", DataType.Kind.TEXT), column(DOCUMENT, "document", DataType.Kind.JSONB)),
                constraints);
    }

    private static Column column(String name, String type, DataType.Kind kind) {
        return new Column(name, 0, DataType.of(type, kind), false, null, null, null, List.of(), null, null, false);
    }

    public static String json(BsonDocument document) {
        return document.toJson(EXACT);
    }

    public static BsonDocument parse(String json) {
        return BsonDocument.parse(json);
    }

    /** An ObjectId is its 24 digits, a text that begins with a letter is itself, and all else is its JSON. */
    public static String key(BsonValue id) {
        if (id.isObjectId()) {
            return id.asObjectId().getValue().toHexString();
        }
        if (id.isString()) {
            String text = id.asString().getValue();
            if (BARE_TEXT.matcher(text).matches() && !OBJECT_ID.matcher(text).matches()) {
                return text;
            }
        }
        return StringUtils.substringAfter(StringUtils.chop(json(new BsonDocument(ID, id))), ": ");
    }

    /** The reverse of {@link #key}. */
    public static BsonValue id(String key) {
        if (OBJECT_ID.matcher(key).matches()) {
            return new BsonObjectId(new ObjectId(key));
        }
        return BARE_TEXT.matcher(key).matches()
                ? new BsonString(key)
                : requireNonNull(parse("{\"" + ID + "\": " + key + "}").get(ID));
    }

    /** The row of a document that has an {@code _id}. */
    public static byte[] line(BsonDocument document) {
        return Lines.join(List.of(key(requireNonNull(document.get(ID))), json(document)));
    }
}
