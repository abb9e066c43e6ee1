CREATE TABLE recordferry_runs (
  importer varchar(200) NOT NULL, kind varchar(20) NOT NULL, began varchar(40) NOT NULL,
  content text NOT NULL, PRIMARY KEY (importer, kind, began));

INSERT INTO recordferry_runs VALUES
('primary', 'index', '', '{"format":1,"checked":"f7d0d10d-f2ed-392e-ae37-750fd064c440",
  "lastAttempt":"2026-03-03T02:00:01Z","nextDue":"2026-03-04T02:00:00Z","entries":[
  {"began":"2026-02-28T02:00:00Z","took":"PT1.5S","result":"DONE","firstRun":6,"lastRun":7,
   "summary":"Imported runs 6 to 7: 12 rows changed, in 1.5 s.","count":1,"firstBegan":"2026-02-28T02:00:00Z"},
  {"began":"2026-03-03T02:00:00Z","took":"PT1S","result":"FAILED","firstRun":0,"lastRun":0,"summary":"",
   "problems":[{"what":"The rows do not fit","where":"","details":"","remedy":"Mend them."}],
   "count":3,"firstBegan":"2026-03-01T02:00:00Z"}]}'),
('primary', 'changes', '2026-02-28T02:00:00Z',
 '{"tables":[{"table":{"schema":"public","name":"item"},"rows":12,"text":"12 inserted"}],"definitions":["item: new column note"]}'),
('primary', 'active', '2026-03-04T02:00:00Z',
 '{"began":"2026-03-04T02:00:00Z","phase":"Loading","done":500,"total":9000,"unit":"rows","waitingFor":"","refreshed":"2026-03-04T02:00:07Z"}');
