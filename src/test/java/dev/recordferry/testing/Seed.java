package dev.recordferry.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import net.jqwik.api.lifecycle.AroundPropertyHook;
import net.jqwik.api.lifecycle.PropagationMode;
import net.jqwik.api.lifecycle.PropertyExecutionResult;
import net.jqwik.api.lifecycle.PropertyExecutor;
import net.jqwik.api.lifecycle.PropertyLifecycleContext;

/**
 * The seed of all random tests. It comes from the commit, so each commit tries something new and a failure can be
 * repeated. {@code -Drecordferry.seed=N} sets another. As a jqwik hook, this class gives it to every property.
 */
public final class Seed implements AroundPropertyHook {
    public static final long VALUE = choose();

    private static long choose() {
        Long given = Long.getLong("recordferry.seed");
        long seed = given != null ? given : ofCommit();
        System.err.println("Random tests use -Drecordferry.seed=" + seed);
        return seed;
    }

    /** 1 outside a git checkout. */
    private static long ofCommit() {
        try {
            Process git = new ProcessBuilder("git", "rev-parse", "HEAD").start();
            String commit = new String(git.getInputStream().readAllBytes(), UTF_8);
            return commit.matches("\\p{XDigit}{40,}\\s*") ? Long.parseLong(commit.substring(0, 7), 16) : 1;
        } catch (IOException gitIsMissing) {
            return 1;
        }
    }

    @Override
    public PropertyExecutionResult aroundProperty(PropertyLifecycleContext context, PropertyExecutor property) {
        context.attributes().setSeed(Long.toString(VALUE));
        return property.execute();
    }

    @Override
    public PropagationMode propagateTo() {
        return PropagationMode.ALL_DESCENDANTS;
    }
}
