package dev.recordferry.config;

/** A password or key. It does not show when the settings that hold it are printed. */
public record Secret(String value) {
    @Override
    public String toString() {
        return "***";
    }
}
