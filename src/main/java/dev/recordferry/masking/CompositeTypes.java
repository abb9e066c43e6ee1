package dev.recordferry.masking;

import dev.recordferry.model.Catalog;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.UserType;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The members of PostgreSQL's composite types and tables' row types. */
record CompositeTypes(Catalog catalog) {
    private static final String NAME = "(\"(?:[^\"]|\"\")*+\"|[^\\s.\"(\\[]++)";
    private static final Pattern TYPE = Pattern.compile("(?:" + NAME + "\\.)?" + NAME);
    private static final Pattern MEMBER = Pattern.compile(NAME + " (.*)", Pattern.DOTALL);

    /** The types of its members at all depths, by paths such as {@code /home} and {@code /home/street}. */
    Map<String, String> paths(String type) {
        Map<String, String> paths = new LinkedHashMap<>();
        of(type).forEach((name, memberType) -> {
            String path = "/" + ColumnName.plain(name);
            paths.put(path, memberType);
            paths(memberType).forEach((below, itsType) -> paths.put(path + below, itsType));
        });
        return paths;
    }

    /** The types of its members by name, for an array those of its elements. Empty if it is no composite. */
    Map<String, String> of(String type) {
        String base = baseType(type);
        Map<String, String> members = new LinkedHashMap<>();
        userType(base, UserType.Kind.COMPOSITE).stream()
                .flatMap(composite -> composite.members().stream())
                .map(MEMBER::matcher)
                .filter(Matcher::matches)
                .forEach(member -> members.put(unquote(member.group(1)), member.group(2)));
        name(base)
                // An unqualified name is a built-in type's, even if a table has it too.
                .flatMap(catalog::table)
                .map(Table::columns)
                .ifPresent(columns -> columns.forEach(
                        column -> members.put(column.name(), column.type().sql())));
        return members;
    }

    /** What lies beneath a type's domains. Other words of a domain's definition may follow it. */
    String baseType(String type) {
        return userType(type, UserType.Kind.DOMAIN)
                .map(domain -> baseType(domain.definition()))
                .orElse(type);
    }

    Optional<UserType> userType(String type, UserType.Kind kind) {
        return name(type)
                .flatMap(name -> catalog.types().stream()
                        .filter(each -> each.kind() == kind && each.name().equals(name))
                        .findFirst());
    }

    private static Optional<TableName> name(String type) {
        Matcher name = TYPE.matcher(type);
        return name.lookingAt() && name.group(1) != null
                ? Optional.of(new TableName(unquote(name.group(1)), unquote(name.group(2))))
                : Optional.empty();
    }

    private static String unquote(String name) {
        return name.startsWith("\"") ? name.substring(1, name.length() - 1).replace("\"\"", "\"") : name;
    }
}
