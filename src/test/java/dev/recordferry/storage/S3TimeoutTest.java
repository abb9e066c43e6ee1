package dev.recordferry.storage;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.time.Duration;
import org.apache.commons.io.input.NullInputStream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import software.amazon.awssdk.http.HttpExecuteRequest;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.utils.AttributeMap;

class S3TimeoutTest {
    /** The larger body fills the sockets' buffers, so that the write blocks. */
    @ParameterizedTest
    @CsvSource({"10", "1000000000"})
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void anUploadToAFrozenStoreTimesOut(long bytes) throws IOException {
        try (ServerSocket frozen = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                SdkHttpClient client = S3Connection.httpClient(Duration.ofMillis(300), AttributeMap.empty())) {
            HttpExecuteRequest put = HttpExecuteRequest.builder()
                    .request(SdkHttpRequest.builder()
                            .method(SdkHttpMethod.PUT)
                            .uri(URI.create("http://127.0.0.1:" + frozen.getLocalPort() + "/bucket/file"))
                            .putHeader("Content-Length", String.valueOf(bytes))
                            .build())
                    .contentStreamProvider(() -> new NullInputStream(bytes))
                    .build();

            assertThatThrownBy(() -> client.prepareRequest(put).call()).isInstanceOf(SocketTimeoutException.class);
        }
    }
}
