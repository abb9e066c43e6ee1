/**
 * Runs Camel: loads and validates route files and plugins, and catches the errors of routes. Start with {@link
 * dev.recordferry.app.camel.Routes}.
 */
@NullMarked
package dev.recordferry.app.camel;

import org.jspecify.annotations.NullMarked;
