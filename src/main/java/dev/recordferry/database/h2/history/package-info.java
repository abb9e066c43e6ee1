/** Row history on H2. Start with {@link H2History}, which installs {@link RecordingTrigger}. */
@NullMarked
package dev.recordferry.database.h2.history;

import org.jspecify.annotations.NullMarked;
