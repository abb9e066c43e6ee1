package dev.recordferry.model;

/** The name of a table, or of another object that lives in a schema, spelled as its database spells it. */
public record TableName(String schema, String name) implements Comparable<TableName> {
    /** Whether this lies in the schema that an engine uses when none is named. */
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
