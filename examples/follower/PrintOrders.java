import dev.recordferry.api.*;
import dev.recordferry.follow.*;
import org.bson.*;

public class PrintOrders implements FollowerListener {
    public void exportDocument(BsonDocument order) { System.out.println("found " + order.toJson()); }
    public void insert(BsonDocument order) { System.out.println("new " + order.toJson()); }
    public void update(Update update) { System.out.println("changed " + update.set().toJson()); }
    public static void main(String[] args) throws InterruptedException {
        Follower.run(FollowerConfig.builder().mongoConnectionString(args[0]).mongoCollection("orders")
                .initialExport(true).oplogFile("orders.oplog").listener(new PrintOrders()).build()).await();
    }
}
