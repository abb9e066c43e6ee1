package dev.recordferry.storage;

import dev.recordferry.model.FerryException;
import dev.recordferry.model.Problem;
import dev.recordferry.storage.scratch.DiskFullException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;

/** Gives a file system's error its explanation and remedy. */
final class DiskErrors {
    private DiskErrors() {}

    static FerryException explain(Problem failed, IOException error) {
        return new FerryException(describe(failed, error), error);
    }

    private static Problem describe(Problem failed, IOException error) {
        String detail = error.getMessage() == null ? error.getClass().getSimpleName() : error.getMessage();
        if (error instanceof DiskFullException) {
            return failed.because("the disk is full").remedy("Free some space and run again.");
        } else if (error instanceof AccessDeniedException) {
            return failed.because("permission is denied on " + detail).remedy("Give this user access to it.");
        } else if (error instanceof NotDirectoryException) {
            return failed.because(detail + " is not a folder").remedy("Move it away or correct the storage's url.");
        } else if (error instanceof NoSuchFileException) {
            return failed.because(detail + " does not exist").remedy("Check that nothing removes it, and run again.");
        } else if (error instanceof FileAlreadyExistsException) {
            return failed.because(detail + " already exists").remedy("Move it away and run again.");
        }
        return failed.because(detail).remedy("Check the folder and its disk, and run again.");
    }
}
