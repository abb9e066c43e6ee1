/** Row history: who changed a row, when, and what it was before. */
@NullMarked
package dev.recordferry.history;

import org.jspecify.annotations.NullMarked;
