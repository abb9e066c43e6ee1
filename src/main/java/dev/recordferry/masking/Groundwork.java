package dev.recordferry.masking;

import dev.recordferry.config.ExporterSettings;
import dev.recordferry.config.MaskSettings;
import dev.recordferry.config.Secret;
import dev.recordferry.config.SettingsException;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What masks of columns and masks of fields both start from, and the problems that either has found. */
final class Groundwork {
    private final ExporterSettings settings;
    private final @Nullable LastRun last;
    private final Rules rules;
    private final Set<String> problems = new LinkedHashSet<>();

    Groundwork(ExporterSettings settings, @Nullable LastRun last) {
        this.settings = settings;
        this.last = last;
        Secret secret = settings.masks().secret();
        if (secret == null && !settings.masks().entries().isEmpty()) {
            problems.add("Masks need a secret. Put one from `openssl rand -hex 32` into the environment, and add:\n  "
                    + key() + ".maskSecret={{env:MASK_SECRET}}");
        }
        // With no secret nothing is masked, but rules are still tried on columns.
        rules = new Rules(secret == null ? UUID.randomUUID().toString() : secret.value());
    }

    MaskSettings masks() {
        return settings.masks();
    }

    /** How the exporter's settings begin. */
    String key() {
        return settings.pipeline().key();
    }

    @Nullable
    LastRun last() {
        return last;
    }

    /** Null if no run had masks yet. */
    @Nullable
    LastRun lastGuarded() {
        return last != null && last.guarded() ? last : null;
    }

    boolean guarded() {
        return !masks().entries().isEmpty() || lastGuarded() != null;
    }

    Rules rules() {
        return rules;
    }

    Set<String> problems() {
        return problems;
    }

    void requireNoProblems() {
        if (!problems.isEmpty()) {
            throw refusal(problems);
        }
    }

    static SettingsException refusal(Collection<String> problems) {
        return new SettingsException(
                "The masks are not in order, so nothing is exported.\n" + String.join("\n", problems));
    }
}
