package dev.recordferry.app.camel;

import dev.recordferry.config.RouteTableCheck;
import dev.recordferry.model.Batch;
import org.apache.camel.Exchange;
import org.apache.camel.Route;
import org.apache.camel.support.RoutePolicySupport;

/**
 * Makes each batch that enters a route validate the table names that steps ask it for, which may be computed at run
 * time.
 */
final class TableNamePolicy extends RoutePolicySupport {
    private final RouteTableCheck tables;

    TableNamePolicy(RouteTableCheck tables) {
        this.tables = tables;
    }

    @Override
    public void onExchangeBegin(Route route, Exchange exchange) {
        if (exchange.getMessage().getBody() instanceof Batch batch) {
            exchange.getMessage().setBody(batch.forFilters(tables::require, tables.ancestors(batch.table())));
        }
    }
}
