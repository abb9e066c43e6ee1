/** The settings, read and checked. */
@NullMarked
package dev.recordferry.config;

import org.jspecify.annotations.NullMarked;
