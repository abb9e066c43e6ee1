package dev.recordferry.database;

import static java.util.stream.Collectors.toUnmodifiableMap;

import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;

/** The engines, loaded on first use. */
final class InstalledEngines {
    static final List<Engine> ALL = ServiceLoader.load(Engine.class, Engine.class.getClassLoader()).stream()
            .map(ServiceLoader.Provider::get)
            .toList();
    static final Map<String, Engine> BY_ID = ALL.stream().collect(toUnmodifiableMap(Engine::id, engine -> engine));

    private InstalledEngines() {}
}
