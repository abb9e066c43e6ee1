CREATE TABLE recordferry_backfill (task VARCHAR(65) PRIMARY KEY, format INT NOT NULL, phase VARCHAR(16),
  definition VARCHAR(36), key_columns TEXT, place TEXT, rows_done BIGINT, rows_total BIGINT,
  still_matching BIGINT, last_error TEXT, updated_at VARCHAR(32));
INSERT INTO recordferry_backfill
VALUES ('t', 1, 'RUNNING', 'a9791b1d-084e-3dd5-a03a-ba7212051fe6', 'id', '["int:4"]', 4, 10, 0, NULL, '2026-01-31T04:30:00Z');
