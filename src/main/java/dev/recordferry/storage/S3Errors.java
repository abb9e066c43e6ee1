package dev.recordferry.storage;

import dev.recordferry.config.Secret;
import dev.recordferry.config.StorageSettings;
import dev.recordferry.model.NetworkFailure;
import dev.recordferry.model.Problem;
import java.net.URI;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import java.util.Arrays;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.exception.ExceptionUtils;
import software.amazon.awssdk.awscore.exception.AwsErrorDetails;
import software.amazon.awssdk.core.exception.AbortedException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** Classifies S3 errors as transient or permanent, and gives each its remedy. A store's own message is never shown. */
record S3Errors(StorageSettings.S3 settings) {
    /** 409 is the answer to a conditional write while a concurrent one is in progress. */
    private static final Set<Integer> TRANSIENT_STATUSES = Set.of(408, 409, 429);

    private static final Set<String> TRANSIENT_CODES =
            Set.of("RequestTimeout", "IncompleteBody", "BadDigest", "KMS.ThrottlingException");
    private static final Pattern KMS_PERMISSION = Pattern.compile("\\bkms:(Decrypt|Encrypt|GenerateDataKey)\\b");
    static final int NOT_IMPLEMENTED = 501;

    static boolean isTransient(SdkException error) {
        if (error instanceof S3Exception response) {
            int status = response.statusCode();
            return (status >= 500 && status != NOT_IMPLEMENTED)
                    || TRANSIENT_STATUSES.contains(status)
                    || TRANSIENT_CODES.contains(code(response))
                    || response.isThrottlingException();
        }
        return !(error instanceof AbortedException) && !isCausedBy(error, CertificateException.class);
    }

    static Problem noConditionalWrites(Problem failed) {
        return failed.because(
                        "the store does not honour conditional writes (If-None-Match), so two exporters could overwrite each other's runs")
                .remedy("Upgrade it, or use another store or a directory.");
    }

    /** @param permission what the request needs, as an AWS policy names it */
    Problem explain(Problem failed, SdkException error, String permission) {
        if (error instanceof AbortedException || Thread.currentThread().isInterrupted()) {
            return failed.because("the request was interrupted").remedy("Run again.");
        } else if (error instanceof S3Exception response) {
            return explainResponse(failed, response, permission);
        } else if (isCausedBy(error, CertificateException.class)) {
            return failed.because("the certificate of " + server() + " is not trusted")
                    .remedy("Correct the storage's endpoint, or add its authority to Java's trust store.");
        }
        String detail =
                withoutKeys(String.valueOf(ExceptionUtils.getRootCause(error).getMessage()));
        String why = isCausedBy(error, UnknownHostException.class)
                ? " (unknown host)"
                : NetworkFailure.of(error)
                        .map(kind -> " (" + kind.reason() + ")")
                        .orElse("");
        return failed.because("the connection to " + server() + " failed" + why)
                .details(isCausedBy(error, UnknownHostException.class) ? "" : detail)
                .remedy("Check the network and the storage's endpoint and region.");
    }

    private Problem explainResponse(Problem failed, S3Exception response, String permission) {
        String status = " (" + ("HTTP " + response.statusCode() + " " + withoutKeys(code(response))).strip() + ")";
        if (isTransient(response)) {
            return failed.because(server() + " kept failing" + status).remedy("Run again when it has recovered.");
        }
        Matcher kms = KMS_PERMISSION.matcher(String.valueOf(response.getMessage()));
        if (kms.find()) {
            return failed.because("permission is denied on the bucket's KMS key" + status)
                    .remedy("Grant " + kms.group() + " on that key, in its key policy too.");
        } else if (code(response).startsWith("KMS.")) {
            return failed.because("the bucket's KMS key cannot be used ("
                            + code(response).replace("Exception", "") + ")")
                    .remedy(
                            "Check that it exists and is enabled, and grant kms:GenerateDataKey and kms:Decrypt on it.");
        }
        return switch (code(response)) {
            case "NoSuchBucket", "InvalidBucketName" ->
                failed.because("bucket " + settings.bucket() + " does not exist at " + server())
                        .remedy("Create it or correct the storage's url.");
            case "InvalidAccessKeyId", "SignatureDoesNotMatch", "Unauthorized" ->
                failed.because(server() + " does not accept the keys" + status)
                        .remedy("Correct the storage's accessKey and secretKey.");
            case "ExpiredToken", "InvalidToken" ->
                failed.because("the AWS session has expired or is not valid").remedy("Renew the credentials.");
            case "RequestTimeTooSkewed" ->
                failed.because("this host's clock is too far from the store's").remedy("Set the clock.");
            case "PermanentRedirect", "AuthorizationHeaderMalformed", "IllegalLocationConstraintException" ->
                failed.because("the bucket is in another region" + status)
                        .remedy("Set the storage's region to " + region(response) + ".");
            default ->
                response.statusCode() == 403
                        ? failed.because("permission is denied" + status)
                                .remedy("Check the keys and grant them " + permission + ".")
                        : failed.because(server() + " refused the request" + status)
                                .remedy("Check the storage's url, endpoint and region.");
        };
    }

    private static boolean isCausedBy(Throwable error, Class<? extends Throwable> kind) {
        return ExceptionUtils.indexOfType(error, kind) >= 0;
    }

    private static String code(S3Exception response) {
        return Optional.ofNullable(response.awsErrorDetails())
                .map(AwsErrorDetails::errorCode)
                .orElse("");
    }

    private static String region(S3Exception response) {
        return Optional.ofNullable(response.awsErrorDetails())
                .map(AwsErrorDetails::sdkHttpResponse)
                .flatMap(http -> http.firstMatchingHeader("x-amz-bucket-region"))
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
