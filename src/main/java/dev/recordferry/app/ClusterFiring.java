package dev.recordferry.app;

import java.util.function.Consumer;
import org.quartz.DisallowConcurrentExecution;
import org.quartz.JobExecutionContext;

/** The job that Quartz knows. The cluster's database holds this class's name, so it must keep it. */
@DisallowConcurrentExecution
public final class ClusterFiring implements org.quartz.Job {
    private final Consumer<JobExecutionContext> action;

    public ClusterFiring(Consumer<JobExecutionContext> action) {
        this.action = action;
    }

    @Override
    public void execute(JobExecutionContext firing) {
        action.accept(firing);
    }
}
