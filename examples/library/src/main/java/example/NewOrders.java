package example;

import dev.recordferry.api.FollowerListener;
import dev.recordferry.follow.Follower;
import dev.recordferry.follow.FollowerConfig;
import org.bson.BsonDocument;

/** A follower: prints each new order. Its argument is a URL such as {@code mongodb://localhost:27017/shop}. */
public final class NewOrders implements FollowerListener {
    @Override
    public void insert(BsonDocument order) {
        System.out.println("New order: " + order.toJson());
    }

    public static void main(String[] arguments) throws InterruptedException {
        Follower follower = Follower.run(FollowerConfig.builder()
                .mongoConnectionString(arguments[0])
                .mongoCollection("orders")
                .listener(new NewOrders())
                .build());
        // Closing saves the position, so that the next start repeats nothing.
        Runtime.getRuntime().addShutdownHook(new Thread(follower::close));
        follower.await();
    }
}
