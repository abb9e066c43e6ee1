package dev.recordferry.crash;

class PostgresRandomKillIT extends RandomKillContract {}
