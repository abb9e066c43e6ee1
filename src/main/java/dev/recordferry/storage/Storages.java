package dev.recordferry.storage;

import dev.recordferry.config.StorageSettings;

/** Opens the storage that settings describe. */
public final class Storages {
    private Storages() {}

    /** Touches neither disk nor network: a storage that is out of reach fails when it is first used. */
    public static Storage open(StorageSettings settings, String pathPrefix) {
        String prefix = ObjectNameCheck.folder(pathPrefix);
        if (settings instanceof StorageSettings.Directory directory) {
            return new DirectoryStorage(directory, prefix);
        }
        return new S3Storage((StorageSettings.S3) settings, prefix, Backoff.FIRST_PAUSE);
    }
}
