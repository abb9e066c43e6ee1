package dev.recordferry.app.pipeline;

import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import org.apache.commons.lang3.StringUtils;

/** Checks whether a {@code taskHost} names this machine. */
public final class ThisHost {
    private ThisHost() {}

    public static boolean is(String nameOrAddress) {
        try {
            String name = InetAddress.getLocalHost().getHostName();
            if (nameOrAddress.equalsIgnoreCase(name)
                    || nameOrAddress.equalsIgnoreCase(StringUtils.substringBefore(name, "."))) {
                return true;
            }
        } catch (IOException ownNameUnknown) {
            // Its addresses may still match.
        }
        try {
            for (InetAddress address : InetAddress.getAllByName(nameOrAddress)) {
                if (address.isLoopbackAddress() || NetworkInterface.getByInetAddress(address) != null) {
                    return true;
                }
            }
            return false;
        } catch (IOException notResolved) {
            return false;
        }
    }
}
