package dev.recordferry.masking.classify;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.model.Column;
import dev.recordferry.model.DataType;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import java.util.List;
import org.junit.jupiter.api.Test;

class NameHintsTest {
    private static List<String> hints(String table, String name) {
        Column column = Column.of(name, DataType.of("text", DataType.Kind.TEXT));
        return NameHints.of(Table.of(new TableName("public", table), List.of(column), List.of()), column);
    }

    /** PostgreSQL folds an unquoted {@code accessToken} to one word. */
    @Test
    void wordsThatRunTogetherAreRecognized() {
        assertThat(List.of(
                        "accesstoken",
                        "clientsecret",
                        "secretkey",
                        "creditcardnumber",
                        "socialsecuritynumber",
                        "passportno",
                        "streetaddress",
                        "contactfirstname",
                        "contactphone",
                        "email_id"))
                .allSatisfy(name -> assertThat(hints("t", name)).as(name).isNotEmpty());
    }

    @Test
    void factsAboutPersonalValuesAreNotPersonal() {
        assertThat(List.of("address_type", "token_type", "email_status", "email_verified", "secretary", "headphones"))
                .allSatisfy(name -> assertThat(hints("t", name)).as(name).isEmpty());
    }

    @Test
    void aBareNameCountsOnlyWhereRowsArePeople() {
        assertThat(hints("customer_details", "name")).startsWith("name");
        assertThat(List.of("user_roles", "account_type", "customer_categories", "products"))
                .allSatisfy(table -> assertThat(hints(table, "name")).as(table).isEmpty());
    }
}
