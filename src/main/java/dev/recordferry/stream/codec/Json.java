package dev.recordferry.stream.codec;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import dev.recordferry.model.Problem;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import org.apache.commons.lang3.function.Failable;

/** The JSON of manifests, heartbeats and ledgers: a record's components by name, omitting nulls and empty lists. */
public final class Json {
    private static final JsonMapper MAPPER = JsonMapper.builder()
            .visibility(PropertyAccessor.IS_GETTER, JsonAutoDetect.Visibility.NONE)
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .defaultPropertyInclusion(
                    JsonInclude.Value.construct(JsonInclude.Include.NON_NULL, JsonInclude.Include.ALWAYS))
            .withConfigOverride(
                    List.class,
                    lists -> lists.setIncludeAsProperty(JsonInclude.Value.construct(
                                    JsonInclude.Include.NON_EMPTY, JsonInclude.Include.ALWAYS))
                            .setSetterInfo(JsonSetter.Value.forValueNulls(Nulls.AS_EMPTY)))
            .addModule(new SimpleModule()
                    .addSerializer(Instant.class, ToStringSerializer.instance)
                    .addSerializer(Duration.class, ToStringSerializer.instance)
                    .addDeserializer(Duration.class, new JsonDeserializer<Duration>() {
                        @Override
                        public Duration deserialize(JsonParser parser, DeserializationContext context)
                                throws IOException {
                            return Duration.parse(parser.getText());
                        }
                    })
                    .addDeserializer(Instant.class, new JsonDeserializer<Instant>() {
                        @Override
                        public Instant deserialize(JsonParser parser, DeserializationContext context)
                                throws IOException {
                            return Instant.parse(parser.getText());
                        }
                    }))
            .build();

    private Json() {}

    /** Builds the readers of these types ahead of their first use. */
    public static void prepare(Class<?>... types) {
        Arrays.stream(types).forEach(MAPPER::readerFor);
    }

    public static String write(Object value) {
        return Failable.apply(MAPPER::writeValueAsString, value);
    }

    /** Includes nulls and empty lists, for output that other programs read. */
    public static String writeWithNulls(Object value) {
        SimpleModule asText = new SimpleModule()
                .addSerializer(Instant.class, ToStringSerializer.instance)
                .addSerializer(Duration.class, ToStringSerializer.instance)
                .addSerializer(Problem.class, ToStringSerializer.instance);
        return Failable.apply(JsonMapper.builder().addModule(asText).build()::writeValueAsString, value);
    }

    public static <T> T read(byte[] json, Class<T> type) throws IOException {
        T value = MAPPER.readValue(json, type);
        if (value == null) {
            throw new IOException("it holds no object");
        }
        return value;
    }

    /** Reading strictly makes a member that the type lacks an error. */
    public static ObjectReader reader(Class<?> type, boolean strictly) {
        ObjectReader reader = MAPPER.readerFor(type);
        return strictly ? reader.with(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES) : reader;
    }

    static JsonNode tree(Object value) {
        return MAPPER.valueToTree(value);
    }

    /** Reads only a document's format version; 0 if it has none. */
    public static int formatOf(byte[] json) {
        try (JsonParser parser = MAPPER.createParser(json)) {
            parser.nextToken();
            for (String member = parser.nextFieldName(); member != null; member = parser.nextFieldName()) {
                if (member.equals("format")) {
                    return parser.nextIntValue(0);
                }
                parser.nextToken();
                parser.skipChildren();
            }
            return 0;
        } catch (IOException notJson) {
            return 0;
        }
    }
}
