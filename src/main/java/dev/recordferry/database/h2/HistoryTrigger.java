package dev.recordferry.database.h2;

import dev.recordferry.database.h2.history.RecordingTrigger;

/** Databases store this class's name in their triggers, so it must never be renamed or moved. */
public final class HistoryTrigger extends RecordingTrigger {}
