package dev.recordferry.model.catalog;

import java.util.List;

/**
 * A database's schema objects.
 *
 * @param carried those that travel, each after those that it depends on, and otherwise in a stable order
 * @param omitted those that do not
 */
public record SchemaObjects(List<SchemaObject> carried, List<Omission> omitted) {
    public static final SchemaObjects NONE = new SchemaObjects(List.of(), List.of());

    /**
     * An object that does not travel, or that a target lacks.
     *
     * @param reason why, and what to do about it, with the SQL for an administrator if there is any. It quotes no
     *     literal of an object that does not travel.
     */
    public record Omission(ObjectId id, String reason) {
        /** The name that stands for any objects of a kind, where the server does not even list them. */
        public static final String ANY = "*";

        /** How a reason begins if privileges are lacking. Manifests store it, so it must never change. */
        public static final String UNREADABLE = "The user may not read ";

        /** Whether the source's user could not read it, as opposed to its being excluded. */
        public boolean unreadable() {
            return reason.startsWith(UNREADABLE);
        }

        /** Whether it names an object, rather than a kind of which the source may have none. */
        public boolean namesObject() {
            return !id.name().name().equals(ANY);
        }
    }
}
