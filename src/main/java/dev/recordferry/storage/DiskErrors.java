package dev.recordferry.storage;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.util.regex.Pattern;

/** Words a file system's refusal, with its remedy. */
final class DiskErrors {
    private static final Pattern FULL = Pattern.compile("No space left|quota exceeded|(enough|disk) space");

    private DiskErrors() {}

    static String explain(IOException fault) {
        String detail = fault.getMessage() == null ? fault.getClass().getSimpleName() : fault.getMessage();
        if (isFull(fault)) {
            return "the disk is full; free some space and run again";
        } else if (fault instanceof AccessDeniedException) {
            return "permission is denied on " + detail + "; give this user access to it";
        } else if (fault instanceof NotDirectoryException) {
            return detail + " is not a folder; move it away or correct the storage's url";
        } else if (fault instanceof NoSuchFileException) {
            return detail + " does not exist; check that nothing else removes it, and run again";
        } else if (fault instanceof FileAlreadyExistsException) {
            return detail + " already exists; move it away and run again";
        }
        return detail + "; check the folder and its disk, and run again";
    }

    /** Java gives no error number, only the system's words. */
    static boolean isFull(IOException fault) {
        return FULL.matcher(String.valueOf(fault.getMessage())).find();
    }
}
