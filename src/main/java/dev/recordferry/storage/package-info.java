/** Where runs live: a directory, or S3 and its look-alikes. */
@NullMarked
package dev.recordferry.storage;

import org.jspecify.annotations.NullMarked;
