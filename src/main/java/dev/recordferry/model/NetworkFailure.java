package dev.recordferry.model;

import java.io.EOFException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.nio.channels.UnresolvedAddressException;
import java.security.cert.CertificateException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLException;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** Why a server could not be reached, in words that quote nothing. The first that matches a failure's causes applies. */
public enum NetworkFailure {
    UNKNOWN_HOST("its host is unknown", List.of(UnknownHostException.class, UnresolvedAddressException.class)),
    CERTIFICATE("its TLS certificate is not trusted, or is for another host", List.of(CertificateException.class)),
    TLS("the TLS handshake failed", List.of(SSLException.class)),
    TIMEOUT("it did not answer in time", List.of(SocketTimeoutException.class, NoRouteToHostException.class)),
    REFUSED("the server is down, or does not listen on that port", List.of(ConnectException.class)),
    CLOSED("the server closed the connection", List.of(EOFException.class, SocketException.class));

    private final String reason;

    @SuppressWarnings("ImmutableEnumChecker")
    private final List<Class<? extends Exception>> causes;

    NetworkFailure(String reason, List<Class<? extends Exception>> causes) {
        this.reason = reason;
        this.causes = causes;
    }

    public static Optional<NetworkFailure> of(Throwable failure) {
        return Arrays.stream(values())
                .filter(kind -> kind.causes.stream().anyMatch(cause -> ExceptionUtils.indexOfType(failure, cause) >= 0))
                .findFirst();
    }

    /** For a driver whose message lists the causes' classes, and which keeps no cause. */
    public static Optional<NetworkFailure> namedIn(String message) {
        return Arrays.stream(values())
                .filter(kind -> kind.causes.stream().anyMatch(cause -> message.contains(cause.getName())))
                .findFirst();
    }

    /** A clause, such as {@code its host is unknown}. */
    public String reason() {
        return reason;
    }

    /** What to check, given the setting that names the server. */
    public String remedy(String urlKey) {
        return switch (this) {
            case UNKNOWN_HOST -> "Check the host in " + urlKey + ", and this machine's DNS.";
            case CERTIFICATE, TLS -> "Check the TLS options in " + urlKey + ", and the server's certificate.";
            case TIMEOUT -> "Check " + urlKey + ", that the server is up, and any firewall before it.";
            case REFUSED, CLOSED -> "Check " + urlKey + ", and that the server is up.";
        };
    }
}
