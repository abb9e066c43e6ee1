package dev.recordferry.cli;

import dev.recordferry.config.EncryptionKeys;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParentCommand;

@Command(name = "key", description = "Prints a new encryptionKey.")
final class KeyCommand implements Callable<Integer> {
    @ParentCommand
    @SuppressWarnings("NullAway.Init")
    Main main;

    @Override
    public Integer call() {
        main.console().out().println(EncryptionKeys.generate());
        return 0;
    }
}
