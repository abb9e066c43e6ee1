package dev.recordferry.storage;

import dev.recordferry.config.Secret;
import dev.recordferry.config.StorageSettings;
import java.net.URI;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import java.util.Arrays;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.lang3.exception.ExceptionUtils;
import software.amazon.awssdk.awscore.exception.AwsErrorDetails;
import software.amazon.awssdk.core.exception.AbortedException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** Tells passing faults from lasting ones, and words each with its remedy. A store's own text is never repeated. */
record S3Errors(StorageSettings.S3 settings) {
    static final String CANNOT_ARBITRATE = "the store does not honour conditional writes (If-None-Match), so two"
            + " exporters could overwrite each other's runs; upgrade it, or use another store or a directory";

    /** 409 is the answer to a conditional write while a rival's is under way. */
    private static final Set<Integer> PASSING_STATUSES = Set.of(408, 409, 429);

    private static final Set<String> PASSING_CODES = Set.of("RequestTimeout", "IncompleteBody");
    private static final int NOT_IMPLEMENTED = 501;

    static boolean isPassing(SdkException fault) {
        if (fault instanceof S3Exception refusal) {
            int status = refusal.statusCode();
            return (status >= 500 && status != NOT_IMPLEMENTED)
                    || PASSING_STATUSES.contains(status)
                    || PASSING_CODES.contains(code(refusal))
                    || refusal.isThrottlingException();
        }
        return !(fault instanceof AbortedException) && !isCausedBy(fault, CertificateException.class);
    }

    static boolean isNotImplemented(S3Exception refusal) {
        return refusal.statusCode() == NOT_IMPLEMENTED;
    }

    /** @param permission what the request needs, in the words of an AWS policy */
    String explain(SdkException fault, String permission) {
        if (fault instanceof AbortedException || Thread.currentThread().isInterrupted()) {
            return "the request was interrupted; run again";
        } else if (fault instanceof S3Exception refusal) {
            return explainRefusal(refusal, permission);
        } else if (isCausedBy(fault, CertificateException.class)) {
            return "the certificate of " + server() + " is not trusted; correct the storage's endpoint, or add its"
                    + " authority to Java's trust store";
        }
        String detail = isCausedBy(fault, UnknownHostException.class)
                ? "unknown host"
                : withoutKeys(String.valueOf(ExceptionUtils.getRootCause(fault).getMessage()));
        return "the connection to " + server() + " failed (" + detail
                + "); check the network and the storage's endpoint and region";
    }

    private String explainRefusal(S3Exception refusal, String permission) {
        String answer = ("HTTP " + refusal.statusCode() + " " + withoutKeys(code(refusal))).strip();
        if (isPassing(refusal)) {
            return server() + " kept failing (" + answer + "); run again when it has recovered";
        }
        return switch (code(refusal)) {
            case "NoSuchBucket", "InvalidBucketName" ->
                "bucket " + settings.bucket() + " does not exist at " + server()
                        + "; create it or correct the storage's url";
            case "InvalidAccessKeyId", "SignatureDoesNotMatch", "Unauthorized" ->
                server() + " does not accept the keys (" + answer + "); correct the storage's accessKey and secretKey";
            case "ExpiredToken", "InvalidToken" -> "the AWS session has expired or is not valid; renew the credentials";
            case "RequestTimeTooSkewed" -> "this host's clock is too far from the store's; set the clock";
            case "PermanentRedirect", "AuthorizationHeaderMalformed", "IllegalLocationConstraintException" ->
                "the bucket is in another region (" + answer + "); set the storage's region to " + region(refusal);
            default ->
                refusal.statusCode() == 403
                        ? "permission is denied (" + answer + "); check the keys and grant them " + permission
                        : server() + " refused the request (" + answer
                                + "); check the storage's url, endpoint and region";
        };
    }

    private static boolean isCausedBy(Throwable fault, Class<? extends Throwable> kind) {
        return ExceptionUtils.indexOfType(fault, kind) >= 0;
    }

    private static String code(S3Exception refusal) {
        return Optional.ofNullable(refusal.awsErrorDetails())
                .map(AwsErrorDetails::errorCode)
                .orElse("");
    }

    private static String region(S3Exception refusal) {
        return Optional.ofNullable(refusal.awsErrorDetails())
                .map(AwsErrorDetails::sdkHttpResponse)
                .flatMap(response -> response.firstMatchingHeader("x-amz-bucket-region"))
                .orElse("the bucket's");
    }

    /** Without any user and password that the endpoint holds. */
    private String server() {
        URI endpoint = settings.endpoint();
        return endpoint == null
                ? "AWS"
                : endpoint.getScheme() + "://"
                        + String.valueOf(endpoint.getRawAuthority()).replaceFirst(".*@", "");
    }

    private String withoutKeys(String text) {
        String safe = text;
        for (Secret key : Arrays.asList(settings.secretKey(), settings.accessKey())) {
            safe = key == null ? safe : safe.replace(key.value(), key.toString());
        }
        return safe.replaceAll("\\s+", " ");
    }
}
