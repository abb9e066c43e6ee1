package dev.recordferry.model;

/** The name of a table, or of another object in a schema, exactly as the database's catalog has it. */
public record TableName(String schema, String name) implements Comparable<TableName> {
    /** Whether it is in the engine's default schema. */
    public boolean inDefaultSchema() {
        return schema.isEmpty() || schema.equalsIgnoreCase("public");
    }

    @Override
    public int compareTo(TableName other) {
        int bySchema = schema.compareTo(other.schema);
        return bySchema != 0 ? bySchema : name.compareTo(other.name);
    }

    /** The name as settings and reports write it. Not for SQL. */
    @Override
    public String toString() {
        return inDefaultSchema() ? name : schema + "." + name;
    }
}
