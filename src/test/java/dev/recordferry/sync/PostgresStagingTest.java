package dev.recordferry.sync;

class PostgresStagingTest extends StagingContract {}
