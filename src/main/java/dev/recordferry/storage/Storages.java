package dev.recordferry.storage;

import dev.recordferry.config.StorageSettings;

/** Opens the storage that settings describe. */
public final class Storages {
    private Storages() {}

    /** Does no I/O: an unreachable storage fails when it is first used. */
    public static Storage open(StorageSettings settings, String pathPrefix) {
        String prefix = ObjectNameCheck.folder(pathPrefix);
        if (settings instanceof StorageSettings.Directory directory) {
            return new DirectoryStorage(directory, prefix);
        }
        return new S3Storage((StorageSettings.S3) settings, prefix, S3Storage.FIRST_RETRY_DELAY);
    }
}
