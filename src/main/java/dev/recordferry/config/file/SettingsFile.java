package dev.recordferry.config.file;

import dev.recordferry.config.BackfillSettings;
import dev.recordferry.config.DatabaseSettings;
import dev.recordferry.config.HttpSettings;
import dev.recordferry.config.Secret;
import dev.recordferry.config.Settings;
import dev.recordferry.config.syntax.Assignment;
import dev.recordferry.config.syntax.Assignments;
import dev.recordferry.config.syntax.InvalidValueException;
import dev.recordferry.config.syntax.PropertiesText;
import dev.recordferry.config.syntax.Section;
import dev.recordferry.config.syntax.SettingsErrors;
import dev.recordferry.config.syntax.ValueParsers;
import dev.recordferry.config.syntax.ValueSyntax;
import dev.recordferry.database.Engine;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.commons.lang3.Strings;

/** Reads and checks the settings. Every mistake comes in one {@link dev.recordferry.config.SettingsException}. */
public final class SettingsFile {
    private SettingsFile() {}

    /** With pipelines in the file's order. The keys of {@code --set}'s overrides may lack the prefix. */
    public static Settings load(Path file, Map<String, String> overrides) {
        Path absolute = file.toAbsolutePath().normalize();
        SettingsErrors errors = new SettingsErrors();
        List<Assignment> all = new ArrayList<>(PropertiesText.read(absolute, errors));
        new TreeMap<>(overrides).forEach((written, text) -> {
            String key = written.strip();
            all.add(new Assignment(Assignments.lacksPrefix(key) ? Assignment.PREFIX + key : key, text, 0, true, null));
        });
        return read(
                Objects.requireNonNull(absolute.getParent()),
                new Assignments(all, errors),
                errors,
                absolute.toString());
    }

    /** The settings in a map of whole keys, with pipelines in the order of their names. */
    public static Settings of(Path folder, Map<String, String> values) {
        List<Assignment> all = new ArrayList<>();
        new TreeMap<>(values).forEach((key, text) -> all.add(new Assignment(key, text, 0, false, null)));
        SettingsErrors errors = new SettingsErrors();
        return read(folder.toAbsolutePath().normalize(), new Assignments(all, errors), errors, "the settings");
    }

    static Settings read(Path folder, Assignments given, SettingsErrors errors, String source) {
        var databases = each(given.sections("databases"), section -> DatabaseSection.read(section, folder));
        var storages = each(given.sections("storages"), section -> StorageSection.read(section, folder));
        PipelineSection pipelines = new PipelineSection(databases, storages);
        MaskFiles maskFiles = new MaskFiles(given.sections("exporters"), folder, errors);
        var exporters = each(given.sections("exporters"), new ExporterSection(pipelines, maskFiles)::read);
        var importers = each(given.sections("importers"), section -> ImporterSection.read(section, pipelines, folder));
        var followers = each(given.sections("followers"), new FollowerSection(databases, folder)::read);
        BackfillSettings backfills = BackfillSection.read(given.sections("backfills"), folder);
        var http = given.sections("http").stream().findFirst().flatMap(SettingsFile::http);
        var cluster = given.sections("cluster").stream().findFirst().flatMap(section -> cluster(section, databases));
        var notifyUrl = given.sections("notify").stream()
                .findFirst()
                .flatMap(section -> section.optional("url", ValueSyntax.HIDDEN, SettingsFile::webhook));
        given.reportUnknownKeys();
        errors.throwIfAny(source);
        return new Settings(
                folder,
                unwrap(databases),
                unwrap(exporters),
                unwrap(importers),
                unwrap(followers),
                backfills,
                http,
                cluster,
                notifyUrl);
    }

    /** Empty without a port. */
    private static Optional<HttpSettings> http(Section section) {
        Optional<Integer> port = section.optional("port", text -> (int) ValueParsers.integer(text, 1, 65535));
        String host = section.optional("host", ValueParsers::host).orElse("127.0.0.1");
        Optional<Secret> token =
                section.optional("token", ValueSyntax.TOKEN, text -> ValueParsers.secret("token", text));
        if (port.isPresent() && token.isEmpty() && !HttpSettings.isLoopback(host)) {
            String needsToken = "Any address but loopback needs " + section.key() + ".token.";
            section.addError("host", needsToken + " Make one with `openssl rand -hex 32`.");
        }
        return port.map(found -> new HttpSettings(host, found, token.orElse(null)));
    }

    /** The URL is a secret, so an error quotes no part of it. */
    private static Secret webhook(String text) {
        String remedy = "Write the webhook's whole URL, as in https://HOST/PATH, with %20 for a space.";
        URI url;
        try {
            url = new URI(text);
        } catch (URISyntaxException quotesTheUrl) {
            throw new InvalidValueException("It is not a URL. " + remedy);
        }
        if (!Strings.CI.equalsAny(url.getScheme(), "http", "https")) {
            throw new InvalidValueException("It does not begin with https:// or http://. " + remedy);
        } else if (url.getHost() == null || url.getPort() > 65535) {
            throw new InvalidValueException("Its host or port is missing or invalid. " + remedy);
        } else if (url.getRawUserInfo() != null) {
            throw new InvalidValueException(
                    "A user and password before the host are not sent. Use a webhook whose path or query holds its token.");
        }
        return new Secret(text);
    }

    private static Optional<DatabaseSettings> cluster(
            Section section, Map<String, Optional<DatabaseSettings>> databases) {
        Optional<DatabaseSettings> database = PipelineSection.reference(section, "database", databases);
        if (database.isPresent() && !Engine.of(database.get()).has(Engine.Trait.CLUSTER_SCHEDULES)) {
            section.addError(
                    "database",
                    "A cluster shares its schedules through PostgreSQL only. Name a PostgreSQL database here;"
                            + " the pipelines may use any engine.");
        }
        return database;
    }

    private static <T> Map<String, Optional<T>> each(List<Section> sections, Function<Section, Optional<T>> reader) {
        Map<String, Optional<T>> byName = new LinkedHashMap<>();
        sections.forEach(section -> byName.put(section.name(), reader.apply(section)));
        return byName;
    }

    /** A section is empty only after an error was recorded, which has been thrown by now. */
    private static <T> Map<String, T> unwrap(Map<String, Optional<T>> read) {
        Map<String, T> byName = new LinkedHashMap<>();
        read.forEach((name, value) -> byName.put(name, value.orElseThrow()));
        return Collections.unmodifiableMap(byName);
    }
}
