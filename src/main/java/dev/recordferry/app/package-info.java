/** Builds the exporters and importers from the settings, and the Camel context that runs them. */
@NullMarked
package dev.recordferry.app;

import org.jspecify.annotations.NullMarked;
