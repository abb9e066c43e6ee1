SET NAMES utf8mb4;

SET @recordferry_mode = @@sql_mode, sql_mode = 'NO_ENGINE_SUBSTITUTION,ALLOW_INVALID_DATES';

CREATE TABLE IF NOT EXISTS `recordferry_history_item_13e6521d` (
  id BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  at DATETIME(6) NOT NULL COMMENT 'UTC',
  author TEXT NOT NULL,
  operation VARCHAR(10) NOT NULL,
  row_key BLOB NOT NULL,
  key_hash BIGINT NOT NULL,
  other_key BLOB,
  old LONGTEXT,
  KEY (key_hash, id)
) ENGINE=InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_bin;

LOCK TABLES `item` WRITE, `recordferry_history_item_13e6521d` WRITE;

DROP TRIGGER IF EXISTS `recordferry_history_item_13e6521d_31d2edf5`;

DROP TRIGGER IF EXISTS `recordferry_history_item_13e6521d_592eec4b`;

DROP TRIGGER IF EXISTS `recordferry_history_item_13e6521d_7822900c`;

DROP TRIGGER IF EXISTS `recordferry_history_item_13e6521d_83fe6b88`;

CREATE TRIGGER `recordferry_history_item_13e6521d_31d2edf5` AFTER INSERT ON `item` FOR EACH ROW
INSERT INTO `recordferry_history_item_13e6521d` (at, author, operation, row_key, key_hash, other_key, old)
  VALUES (UTC_TIMESTAMP(6) + INTERVAL TIMESTAMPDIFF(MICROSECOND, NOW(6), SYSDATE(6)) MICROSECOND,
  IF(LENGTH(@recordferry_author) > 0, CAST(@recordferry_author AS CHAR CHARACTER SET utf8mb4), CONVERT(LEFT(USER(), CHAR_LENGTH(USER()) - LOCATE('@', REVERSE(USER()))) USING utf8mb4)),
  'insert',
  CONCAT_WS(',', REPLACE(REPLACE(CAST(NEW.`id` AS CHAR CHARACTER SET utf8mb4), '%', '%25'), ',', '%2C')),
  CRC32(CONCAT_WS(',', REPLACE(REPLACE(CAST(NEW.`id` AS CHAR CHARACTER SET utf8mb4), '%', '%25'), ',', '%2C'))),
  NULL,
  NULL);

CREATE TRIGGER `recordferry_history_item_13e6521d_83fe6b88` AFTER DELETE ON `item` FOR EACH ROW
INSERT INTO `recordferry_history_item_13e6521d` (at, author, operation, row_key, key_hash, other_key, old)
  VALUES (UTC_TIMESTAMP(6) + INTERVAL TIMESTAMPDIFF(MICROSECOND, NOW(6), SYSDATE(6)) MICROSECOND,
  IF(LENGTH(@recordferry_author) > 0, CAST(@recordferry_author AS CHAR CHARACTER SET utf8mb4), CONVERT(LEFT(USER(), CHAR_LENGTH(USER()) - LOCATE('@', REVERSE(USER()))) USING utf8mb4)),
  'delete',
  CONCAT_WS(',', REPLACE(REPLACE(CAST(OLD.`id` AS CHAR CHARACTER SET utf8mb4), '%', '%25'), ',', '%2C')),
  CRC32(CONCAT_WS(',', REPLACE(REPLACE(CAST(OLD.`id` AS CHAR CHARACTER SET utf8mb4), '%', '%25'), ',', '%2C'))),
  NULL,
  CONCAT('{', CONCAT_WS(',',
    COALESCE(CONCAT('"id":', IF(OLD.`id` IS NULL, 'null', JSON_QUOTE(CAST(OLD.`id` AS CHAR CHARACTER SET utf8mb4)))), '"id":false'),
    COALESCE(CONCAT('"name":', IF(OLD.`name` IS NULL, 'null', JSON_QUOTE(CAST(OLD.`name` AS CHAR CHARACTER SET utf8mb4)))), '"name":false'),
    COALESCE(CONCAT('"price":', IF(OLD.`price` IS NULL, 'null', JSON_QUOTE(CAST(OLD.`price` AS CHAR CHARACTER SET utf8mb4)))), '"price":false')), '}'));

EXECUTE IMMEDIATE 'CREATE TRIGGER `recordferry_history_item_13e6521d_7822900c` AFTER UPDATE ON `item` FOR EACH ROW
IF NOT (OLD.`id` <=> NEW.`id`) THEN
INSERT INTO `recordferry_history_item_13e6521d` (at, author, operation, row_key, key_hash, other_key, old)
  VALUES (UTC_TIMESTAMP(6) + INTERVAL TIMESTAMPDIFF(MICROSECOND, NOW(6), SYSDATE(6)) MICROSECOND,
  IF(LENGTH(@recordferry_author) > 0, CAST(@recordferry_author AS CHAR CHARACTER SET utf8mb4), CONVERT(LEFT(USER(), CHAR_LENGTH(USER()) - LOCATE(''@'', REVERSE(USER()))) USING utf8mb4)),
  ''moved'',
  CONCAT_WS('','', REPLACE(REPLACE(CAST(OLD.`id` AS CHAR CHARACTER SET utf8mb4), ''%'', ''%25''), '','', ''%2C'')),
  CRC32(CONCAT_WS('','', REPLACE(REPLACE(CAST(OLD.`id` AS CHAR CHARACTER SET utf8mb4), ''%'', ''%25''), '','', ''%2C''))),
  CONCAT_WS('','', REPLACE(REPLACE(CAST(NEW.`id` AS CHAR CHARACTER SET utf8mb4), ''%'', ''%25''), '','', ''%2C'')),
  NULL);
END IF';

EXECUTE IMMEDIATE 'CREATE TRIGGER `recordferry_history_item_13e6521d_592eec4b` AFTER UPDATE ON `item` FOR EACH ROW
IF NOT (OLD.`id` <=> NEW.`id` AND CAST(OLD.`name` AS BINARY) <=> CAST(NEW.`name` AS BINARY) AND OLD.`price` <=> NEW.`price`) THEN
INSERT INTO `recordferry_history_item_13e6521d` (at, author, operation, row_key, key_hash, other_key, old)
  VALUES (UTC_TIMESTAMP(6) + INTERVAL TIMESTAMPDIFF(MICROSECOND, NOW(6), SYSDATE(6)) MICROSECOND,
  IF(LENGTH(@recordferry_author) > 0, CAST(@recordferry_author AS CHAR CHARACTER SET utf8mb4), CONVERT(LEFT(USER(), CHAR_LENGTH(USER()) - LOCATE(''@'', REVERSE(USER()))) USING utf8mb4)),
  ''update'',
  CONCAT_WS('','', REPLACE(REPLACE(CAST(NEW.`id` AS CHAR CHARACTER SET utf8mb4), ''%'', ''%25''), '','', ''%2C'')),
  CRC32(CONCAT_WS('','', REPLACE(REPLACE(CAST(NEW.`id` AS CHAR CHARACTER SET utf8mb4), ''%'', ''%25''), '','', ''%2C''))),
  IF(NOT (OLD.`id` <=> NEW.`id`), CONCAT_WS('','', REPLACE(REPLACE(CAST(OLD.`id` AS CHAR CHARACTER SET utf8mb4), ''%'', ''%25''), '','', ''%2C'')), NULL),
  CONCAT(''{'', CONCAT_WS('','',
    IF(NOT (OLD.`id` <=> NEW.`id`), COALESCE(CONCAT(''"id":'', IF(OLD.`id` IS NULL, ''null'', JSON_QUOTE(CAST(OLD.`id` AS CHAR CHARACTER SET utf8mb4)))), ''"id":false''), NULL),
    IF(NOT (CAST(OLD.`name` AS BINARY) <=> CAST(NEW.`name` AS BINARY)), COALESCE(CONCAT(''"name":'', IF(OLD.`name` IS NULL, ''null'', JSON_QUOTE(CAST(OLD.`name` AS CHAR CHARACTER SET utf8mb4)))), ''"name":false''), NULL),
    IF(NOT (OLD.`price` <=> NEW.`price`), COALESCE(CONCAT(''"price":'', IF(OLD.`price` IS NULL, ''null'', JSON_QUOTE(CAST(OLD.`price` AS CHAR CHARACTER SET utf8mb4)))), ''"price":false''), NULL)), ''}''));
END IF';

INSERT INTO `recordferry_history_item_13e6521d` (at, author, operation, row_key, key_hash, old)
  VALUES (UTC_TIMESTAMP(6), IF(LENGTH(@recordferry_author) > 0, CAST(@recordferry_author AS CHAR CHARACTER SET utf8mb4), CONVERT(LEFT(USER(), CHAR_LENGTH(USER()) - LOCATE('@', REVERSE(USER()))) USING utf8mb4)), 'enable', '', 0, '{"format":1,"schema":"","table":"item","key":["id"],"columns":[{"name":"id","type":"int(11)","excluded":false,"cascaded":false},{"name":"name","type":"varchar(50)","excluded":false,"cascaded":false},{"name":"price","type":"decimal(8,2)","excluded":false,"cascaded":false}],"renamed":{},"continues":false}');

UNLOCK TABLES;

SET sql_mode = @recordferry_mode;
