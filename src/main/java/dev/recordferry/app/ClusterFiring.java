package dev.recordferry.app;

import org.quartz.DisallowConcurrentExecution;
import org.quartz.Job;

/**
 * The job class of a cluster's shared schedules. The cluster's database stores this name, and nodes of other versions
 * load it, so it must not change. Quartz reads its annotation but never instantiates it: each scheduler's job factory
 * supplies the work.
 */
@DisallowConcurrentExecution
public abstract class ClusterFiring implements Job {}
