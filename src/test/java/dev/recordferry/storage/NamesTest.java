package dev.recordferry.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.recordferry.model.FerryException;
import java.nio.file.Path;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;

class NamesTest {
    @Property
    void aNameIsRefusedOrMeansItselfBelowThePrefix(
            @ForAll @Chars({'a', '.', '/', '\\'}) @StringLength(max = 8) String name) {
        boolean plain = !name.contains("\\")
                && !name.isEmpty()
                && Path.of("/shop").resolve(name).normalize().toString().equals("/shop/" + name);

        Throwable refusal = catchThrowable(() -> ObjectNameCheck.object(name));

        assertThat(refusal instanceof FerryException).isEqualTo(!plain);
    }
}
