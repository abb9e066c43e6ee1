package dev.recordferry.property;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.testing.Engine;
import dev.recordferry.testing.Sync;
import java.nio.file.Path;
import org.h2.api.ErrorCode;

class H2AnySchemaTest extends AnySchemaContract {
    @Override
    protected Sync newSync(Path folder) {
        return new Sync(Engine.H2, folder);
    }

    @Override
    protected Dialect dialect() {
        return new Dialect() {
            @Override
            public boolean refusedByData(Sql.Failed failure) {
                return Dialect.super.refusedByData(failure)
                        || failure.reason().getErrorCode() == ErrorCode.CANNOT_TRUNCATE_1;
            }
        };
    }
}
