package dev.recordferry.testing;

import dev.recordferry.database.RowWriter;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Lowers the number of rows from which an import is a bulk load, for one test or for each of a class. A {@link Jar} does not see it. */
@Target({ElementType.TYPE, ElementType.METHOD})
@Retention(RetentionPolicy.RUNTIME)
@Inherited
@ExtendWith(BulkRows.Threshold.class)
public @interface BulkRows {
    long value();

    final class Threshold implements BeforeEachCallback, AfterEachCallback {
        @Override
        public void beforeEach(ExtensionContext test) {
            BulkRows onMethod = test.getRequiredTestMethod().getAnnotation(BulkRows.class);
            BulkRows rows =
                    onMethod != null ? onMethod : test.getRequiredTestClass().getAnnotation(BulkRows.class);
            System.setProperty(RowWriter.BULK_ROWS, Long.toString(rows.value()));
        }

        @Override
        public void afterEach(ExtensionContext test) {
            System.clearProperty(RowWriter.BULK_ROWS);
        }
    }
}
