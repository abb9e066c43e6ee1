/**
 * Masks, surveys and suggests rules for the fields of MongoDB documents. Start with {@link CollectionMask}; {@link
 * DocumentWalker} finds the rule for each field.
 */
@NullMarked
package dev.recordferry.masking.documents;

import org.jspecify.annotations.NullMarked;
