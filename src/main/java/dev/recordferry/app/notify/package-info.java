/**
 * Posts failures and recoveries to the webhook of {@code notify.url}. Start with {@link
 * dev.recordferry.app.notify.Notifier}, which decides what is news.
 */
@NullMarked
package dev.recordferry.app.notify;

import org.jspecify.annotations.NullMarked;
