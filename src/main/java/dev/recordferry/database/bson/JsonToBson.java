package dev.recordferry.database.bson;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.time.DateTimeException;
import java.time.OffsetDateTime;
import java.util.HexFormat;
import java.util.regex.Pattern;
import org.bson.BSONException;
import org.bson.BsonBinary;
import org.bson.BsonBinaryWriter;
import org.bson.BsonDbPointer;
import org.bson.BsonInvalidOperationException;
import org.bson.BsonRegularExpression;
import org.bson.BsonTimestamp;
import org.bson.RawBsonDocument;
import org.bson.io.BasicOutputBuffer;
import org.bson.types.Decimal128;
import org.bson.types.ObjectId;

/** The reverse of {@link BsonToJson}. It takes canonical Extended JSON too, which a filter may write. */
final class JsonToBson {
    private static final Pattern WRAPPER = Pattern.compile(
            "\\$+(oid|number(Int|Long|Double|Decimal)|date|timestamp|binary|regularExpression|symbol|code|dbPointer|undefined|m(in|ax)Key)");

    private static final ObjectMapper JSON = new ObjectMapper(JsonFactory.builder()
            .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
            .disable(JsonFactory.Feature.FAIL_ON_SYMBOL_HASH_OVERFLOW)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(Integer.MAX_VALUE)
                    .maxNameLength(Integer.MAX_VALUE)
                    .build())
            .build());

    private static final int LONG_TEXT = 1 << 16;

    private final JsonParser in;
    private final BsonBinaryWriter out;

    private JsonToBson(JsonParser in, BsonBinaryWriter out) {
        this.in = in;
        this.out = out;
    }

    static boolean namedLikeWrapper(String field) {
        return field.startsWith("$") && WRAPPER.matcher(field).matches();
    }

    /** The parser's message is left out, since it quotes the text. */
    static RawBsonDocument read(byte[] json, int length) {
        BasicOutputBuffer bson = new BasicOutputBuffer(length + 64);
        try (JsonParser in = JSON.createParser(json, 0, length);
                BsonBinaryWriter out = new BsonBinaryWriter(bson)) {
            require(in.nextToken() == JsonToken.START_OBJECT);
            in.nextToken();
            new JsonToBson(in, out).document();
            require(in.nextToken() == null);
            return new RawBsonDocument(bson.getInternalBuffer(), 0, bson.getSize());
        } catch (IOException | IllegalArgumentException | DateTimeException | BSONException malformed) {
            throw new Documents.Malformed("text that is not Extended JSON");
        }
    }

    /** The parser is at the document's first field name, or at its end. */
    private void document() throws IOException {
        out.writeStartDocument();
        for (; in.currentToken() == JsonToken.FIELD_NAME; in.nextToken()) {
            String name = in.currentName();
            if (namedLikeWrapper(name)) {
                require(name.startsWith("$$"));
                name = name.substring(1);
            }
            out.writeName(name);
            in.nextToken();
            value();
        }
        out.writeEndDocument();
    }

    private void value() throws IOException {
        switch (in.currentToken()) {
            case START_OBJECT -> {
                String first = in.nextFieldName();
                if (first != null && namedLikeWrapper(first) && !first.startsWith("$$")) {
                    in.nextToken();
                    wrapped(first);
                } else {
                    document();
                }
            }
            case START_ARRAY -> {
                out.writeStartArray();
                while (in.nextToken() != JsonToken.END_ARRAY) {
                    value();
                }
                out.writeEndArray();
            }
            case VALUE_STRING -> string();
            case VALUE_NUMBER_INT -> {
                if (in.getNumberType() == JsonParser.NumberType.INT) {
                    out.writeInt32(in.getIntValue());
                } else {
                    out.writeInt64(in.getLongValue());
                }
            }
            case VALUE_NUMBER_FLOAT -> out.writeDouble(in.getDoubleValue());
            case VALUE_NULL -> out.writeNull();
            default -> out.writeBoolean(in.getBooleanValue());
        }
    }

    /** A long string is streamed over an empty one, since making a String of it would take two more copies. */
    private void string() throws IOException {
        if (in.getTextLength() < LONG_TEXT) {
            out.writeString(in.getText());
            return;
        }
        out.writeString("");
        BasicOutputBuffer bson = (BasicOutputBuffer) out.getBsonOutput();
        int start = bson.getPosition() - 1;
        bson.truncateToPosition(start);
        OutputStreamWriter text = new OutputStreamWriter(bson, UTF_8);
        in.getText(text);
        text.append('\0').flush();
        bson.writeInt32(start - 4, bson.getPosition() - start);
    }

    /** Reads from the wrapper's value to the wrapper's end. */
    private void wrapped(String wrapper) throws IOException {
        switch (wrapper) {
            case "$oid" -> out.writeObjectId(new ObjectId(in.getText()));
            case "$numberInt" -> out.writeInt32(Integer.parseInt(in.getText()));
            case "$numberLong" -> out.writeInt64(Long.parseLong(in.getText()));
            case "$numberDouble" -> out.writeDouble(number(in.getText()));
            case "$numberDecimal" -> out.writeDecimal128(Decimal128.parse(in.getText()));
            case "$symbol" -> out.writeSymbol(in.getText());
            case "$undefined" -> out.writeUndefined();
            case "$minKey" -> out.writeMinKey();
            case "$maxKey" -> out.writeMaxKey();
            case "$binary" -> binary();
            case "$code" -> {
                code();
                return;
            }
            case "$date" ->
                out.writeDateTime(
                        in.currentToken() == JsonToken.VALUE_STRING
                                ? OffsetDateTime.parse(in.getText()).toInstant().toEpochMilli()
                                : Long.parseLong(text(JSON.readTree(in), "$numberLong")));
            case "$timestamp" -> {
                JsonNode parts = JSON.readTree(in);
                out.writeTimestamp(new BsonTimestamp(
                        Integer.parseUnsignedInt(text(parts, "t")), Integer.parseUnsignedInt(text(parts, "i"))));
            }
            case "$regularExpression" -> {
                JsonNode parts = JSON.readTree(in);
                out.writeRegularExpression(new BsonRegularExpression(text(parts, "pattern"), text(parts, "options")));
            }
            default -> {
                JsonNode parts = JSON.readTree(in);
                out.writeDBPointer(
                        new BsonDbPointer(text(parts, "$ref"), new ObjectId(text(parts.required("$id"), "$oid"))));
            }
        }
        require(in.nextToken() == JsonToken.END_OBJECT);
    }

    private static double number(String text) {
        return text.matches("NaN\\(\\p{XDigit}{16}\\)")
                ? Double.longBitsToDouble(HexFormat.fromHexDigitsToLong(text, 4, 20))
                : Double.parseDouble(text);
    }

    /** Does not use a tree, which would hold the data as text. */
    private void binary() throws IOException {
        byte[] data = null;
        int subtype = 0;
        for (String name = in.nextFieldName(); name != null; name = in.nextFieldName()) {
            in.nextToken();
            if (name.equals("base64")) {
                data = in.getBinaryValue();
            } else {
                require(name.equals("subType"));
                subtype = Integer.parseInt(in.getText(), 16);
            }
        }
        require(data != null);
        out.writeBinaryData(new BsonBinary((byte) subtype, data));
    }

    private void code() throws IOException {
        String code = in.getText();
        if (in.nextToken() == JsonToken.END_OBJECT) {
            out.writeJavaScript(code);
            return;
        }
        require(in.currentName().equals("$scope") && in.nextToken() == JsonToken.START_OBJECT);
        out.writeJavaScriptWithScope(code);
        in.nextToken();
        document();
        require(in.nextToken() == JsonToken.END_OBJECT);
    }

    private static String text(JsonNode parts, String name) {
        return parts.required(name).asText();
    }

    private static void require(boolean condition) {
        if (!condition) {
            throw new BsonInvalidOperationException("Not Extended JSON");
        }
    }
}
