BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE application_versions (
    version_id TEXT NOT NULL PRIMARY KEY,
    version_name TEXT NOT NULL UNIQUE,
    version_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
, "application_name" TEXT DEFAULT NULL);
INSERT INTO "application_versions" VALUES('50359094-2bb8-4a07-874a-aa27ec5e5b01','1',1798226547000,1798226547000,'grader');
CREATE TABLE audits (
	id INTEGER NOT NULL, 
	module VARCHAR(100) NOT NULL, 
	course_version VARCHAR(64) NOT NULL, 
	document TEXT, 
	CONSTRAINT pk_audits PRIMARY KEY (id)
);
INSERT INTO "audits" VALUES(1,'base','57ff6729','{"done":true,"sound":true,"problems":[],"generated":{},"kill_matrix":{}}');
CREATE TABLE comments (
	id INTEGER NOT NULL, 
	submission_id VARCHAR(32) NOT NULL, 
	author_id INTEGER NOT NULL, 
	at DATETIME NOT NULL, 
	text TEXT NOT NULL, 
	CONSTRAINT pk_comments PRIMARY KEY (id), 
	CONSTRAINT fk_comments_author_id FOREIGN KEY(author_id) REFERENCES users (id), 
	CONSTRAINT fk_comments_submission_id FOREIGN KEY(submission_id) REFERENCES submissions (id)
);
INSERT INTO "comments" VALUES(1,'56e17c980f632b62',3,'2026-12-25 19:22:29.757369','Close.');
CREATE TABLE credentials (
	id INTEGER NOT NULL, 
	user_id INTEGER NOT NULL, 
	purpose VARCHAR(16) NOT NULL, 
	digest VARCHAR(64) NOT NULL, 
	label VARCHAR(200) NOT NULL, 
	created_at DATETIME NOT NULL, 
	expires_at DATETIME, 
	CONSTRAINT pk_credentials PRIMARY KEY (id), 
	CONSTRAINT fk_credentials_user_id FOREIGN KEY(user_id) REFERENCES users (id), 
	CONSTRAINT uq_credentials_digest UNIQUE (digest)
);
INSERT INTO "credentials" VALUES(1,1,'SIGN_IN','21798728ef7c5db4723053585191a8719ffb2ff9b9bc99ed38847d48836e1ca7','','2026-12-25 19:22:28.022627','2026-12-26 19:22:28.021258');
INSERT INTO "credentials" VALUES(2,2,'API','0853cc4014cb2cb0d9afb362c19cebd024539feec489c20d40479966c20f0e6b','','2026-12-25 19:22:28.340221',NULL);
INSERT INTO "credentials" VALUES(3,3,'API','f349d52fcc30e512acd18c28661534e727eec5d41f352cf1333575430901161a','','2026-12-25 19:22:28.381196',NULL);
CREATE TABLE dbos_migrations (version INTEGER NOT NULL PRIMARY KEY);
INSERT INTO "dbos_migrations" VALUES(142);
CREATE TABLE "durable_object_state" (
    "application_name" TEXT NOT NULL,
    "object_name" TEXT NOT NULL,
    "object_id" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "value" TEXT NOT NULL,
    "serialization" TEXT,
    "updated_at" INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    PRIMARY KEY ("application_name", "object_name", "object_id", "key")
);
CREATE TABLE "external_objects" (
    "object_key" TEXT NOT NULL,
    "store_id" TEXT NOT NULL,
    "workflow_uuid" TEXT NOT NULL,
    "created_at" INTEGER NOT NULL,
    PRIMARY KEY ("store_id", "object_key")
);
CREATE TABLE log (
	id INTEGER NOT NULL, 
	at DATETIME NOT NULL, 
	actor_id INTEGER NOT NULL, 
	action TEXT NOT NULL, 
	CONSTRAINT pk_log PRIMARY KEY (id), 
	CONSTRAINT fk_log_actor_id FOREIGN KEY(actor_id) REFERENCES users (id)
);
INSERT INTO "log" VALUES(1,'2026-12-25 19:22:28.430444',3,'set the policy of words: due at 2099-01-01 12:00:00+00:00, max attempts 9');
INSERT INTO "log" VALUES(2,'2026-12-25 19:22:29.745700',3,'adjusted words for student-e69af3f7@example.edu: override 80%, extension of 0 days. Shown in person.');
INSERT INTO "log" VALUES(3,'2026-12-25 19:22:29.756488',3,'commented on submission 56e17c980f632b62 of student-e69af3f7@example.edu');
INSERT INTO "log" VALUES(4,'2026-12-25 19:22:29.771693',3,'started regrade 1 of base for all');
INSERT INTO "log" VALUES(5,'2026-12-25 19:22:29.782735',3,'started an audit of base');
CREATE TABLE marks (
	user_id INTEGER NOT NULL, 
	module VARCHAR(100) NOT NULL, 
	verdict VARCHAR(16) NOT NULL, 
	name VARCHAR(200) NOT NULL, 
	CONSTRAINT pk_marks PRIMARY KEY (user_id, module, verdict, name), 
	CONSTRAINT fk_marks_user_id FOREIGN KEY(user_id) REFERENCES users (id)
);
INSERT INTO "marks" VALUES(2,'words','failed','test_count');
INSERT INTO "marks" VALUES(2,'words','suspected','m1');
CREATE TABLE notifications (
    message_uuid TEXT NOT NULL DEFAULT (hex(randomblob(16))) PRIMARY KEY,
    destination_uuid TEXT NOT NULL,
    topic TEXT,
    message TEXT NOT NULL,
    created_at_epoch_ms INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000), "serialization" TEXT DEFAULT NULL, "consumed" BOOLEAN NOT NULL DEFAULT FALSE, consumed_by_function_id INTEGER,
    FOREIGN KEY (destination_uuid) REFERENCES workflow_status(workflow_uuid) 
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE "operation_outputs" (
    workflow_uuid TEXT NOT NULL,
    function_id INTEGER NOT NULL,
    function_name TEXT NOT NULL DEFAULT '',
    output TEXT,
    error TEXT,
    child_workflow_id TEXT,
    started_at_epoch_ms INTEGER,
    completed_at_epoch_ms INTEGER,
    serialization TEXT,
    application_name TEXT DEFAULT NULL,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    PRIMARY KEY (workflow_uuid, function_id)
);
INSERT INTO "operation_outputs" VALUES('0aa55ea55730c7c1',1,'work','gAROLg==',NULL,NULL,1798226548884,1798226549184,'py_pickle','grader',1798226549000);
INSERT INTO "operation_outputs" VALUES('22792eaf8a0526a1',1,'work','gAROLg==',NULL,NULL,1798226549231,1798226549306,'py_pickle','grader',1798226549000);
INSERT INTO "operation_outputs" VALUES('56e17c980f632b62',1,'work','gAROLg==',NULL,NULL,1798226549384,1798226549492,'py_pickle','grader',1798226549000);
INSERT INTO "operation_outputs" VALUES('regrade:1:0',1,'work','gAROLg==',NULL,NULL,1798226549820,1798226550833,'py_pickle','grader',1798226550000);
INSERT INTO "operation_outputs" VALUES('audit:1',1,'work','gAROLg==',NULL,NULL,1798226549823,1798226551192,'py_pickle','grader',1798226551000);
CREATE TABLE policies (
	module VARCHAR(100) NOT NULL, 
	document TEXT NOT NULL, 
	CONSTRAINT pk_policies PRIMARY KEY (module)
);
INSERT INTO "policies" VALUES('words','{"release_at":null,"due_at":"2099-01-01T12:00:00Z","late_percent_per_day":100.0,"max_attempts":9,"attempts_per_day":null,"counts":"best","assisted_counts":true,"hidden_tests":[],"reveal":"never","show_reference":false}');
CREATE TABLE queues (
    queue_id TEXT PRIMARY KEY DEFAULT (hex(randomblob(16))),
    name TEXT NOT NULL UNIQUE,
    concurrency INTEGER,
    worker_concurrency INTEGER,
    rate_limit_max INTEGER,
    rate_limit_period_sec REAL,
    priority_enabled BOOLEAN NOT NULL DEFAULT FALSE,
    partition_queue BOOLEAN NOT NULL DEFAULT FALSE,
    polling_interval_sec REAL NOT NULL DEFAULT 1.0,
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    updated_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
, "application_name" TEXT DEFAULT NULL, "partition_concurrency" INTEGER DEFAULT NULL, "partition_worker_concurrency" INTEGER DEFAULT NULL, "partition_rate_limit_max" INTEGER DEFAULT NULL, "partition_rate_limit_period_sec" REAL DEFAULT NULL);
INSERT INTO "queues" VALUES('34AE75FBEF53E43720217E09310F475F','grading',NULL,2,NULL,NULL,1,0,0.1,1798226547000,1798226547861,'grader',NULL,NULL,NULL,NULL);
CREATE TABLE regrade_items (
	regrade_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	submission_id VARCHAR(32) NOT NULL, 
	tries INTEGER NOT NULL, 
	moved BOOLEAN NOT NULL, 
	old_score DOUBLE, 
	new_score DOUBLE, 
	old_grade DOUBLE, 
	new_grade DOUBLE, 
	CONSTRAINT pk_regrade_items PRIMARY KEY (regrade_id, position), 
	CONSTRAINT fk_regrade_items_regrade_id FOREIGN KEY(regrade_id) REFERENCES regrades (id), 
	CONSTRAINT fk_regrade_items_submission_id FOREIGN KEY(submission_id) REFERENCES submissions (id)
);
INSERT INTO "regrade_items" VALUES(1,0,'22792eaf8a0526a1',1,0,1.0,1.0,1.0,1.0);
CREATE TABLE regrades (
	id INTEGER NOT NULL, 
	module VARCHAR(100) NOT NULL, 
	started_at DATETIME NOT NULL, 
	total INTEGER NOT NULL, 
	done INTEGER NOT NULL, 
	errors INTEGER NOT NULL, 
	cancelled BOOLEAN NOT NULL, 
	CONSTRAINT pk_regrades PRIMARY KEY (id)
);
INSERT INTO "regrades" VALUES(1,'base','2026-12-25 19:22:29.765730',1,1,0,0);
CREATE TABLE results (
	id INTEGER NOT NULL, 
	submission_id VARCHAR(32) NOT NULL, 
	graded_at DATETIME NOT NULL, 
	report TEXT NOT NULL, 
	CONSTRAINT pk_results PRIMARY KEY (id), 
	CONSTRAINT fk_results_submission_id FOREIGN KEY(submission_id) REFERENCES submissions (id)
);
INSERT INTO "results" VALUES(1,'0aa55ea55730c7c1','2026-12-25 19:22:29.173601','{"schema":1,"module":"words","status":"BLOCKED","score":0.5,"assisted":false,"seed":484546714,"runtime":"bubblewrap","course_version":"57ff6729","message":"","blocked_on":[{"module":"base","reason":"missing"}],"dependencies":[{"module":"base","file":"base.py","source":"none","detail":""}],"violations":[],"findings":[{"message":"This module also asks for your tests: send test_words.py.","code":"","expected":"","actual":"","traceback":"","printed":"","title":"Your tests do not meet the bar","hint":"","mutant":null,"tests":[]}],"tests":[{"message":"It needs toy.base, which is not there.","code":"","expected":"","actual":"","traceback":"","printed":"","name":"test_count","kinds":[],"verdict":"blocked","seconds":0.0019,"description":"","points":4.0,"extended":false,"cases":[{"name":"test_count[-0]","verdict":"blocked"}]},{"message":"","code":"","expected":"","actual":"","traceback":"","printed":"","name":"test_refusal","kinds":[],"verdict":"passed","seconds":0.0049,"description":"","points":1,"extended":false,"cases":[{"name":"test_refusal","verdict":"passed"}]},{"message":"","code":"","expected":"","actual":"","traceback":"","printed":"","name":"test_callback","kinds":[],"verdict":"passed","seconds":0.0029,"description":"","points":1,"extended":false,"cases":[{"name":"test_callback","verdict":"passed"}]},{"message":"","code":"","expected":"","actual":"","traceback":"","printed":"","name":"test_object_with_nested_calls","kinds":[],"verdict":"passed","seconds":0.0014,"description":"","points":1,"extended":false,"cases":[{"name":"test_object_with_nested_calls","verdict":"passed"}]},{"message":"","code":"","expected":"","actual":"","traceback":"","printed":"","name":"test_echo","kinds":[],"verdict":"passed","seconds":0.0084,"description":"","points":1,"extended":false,"cases":[{"name":"test_echo","verdict":"passed"}]},{"message":"","code":"","expected":"","actual":"","traceback":"","printed":"","name":"test_argument_is_kept","kinds":[],"verdict":"passed","seconds":0.0024,"description":"","points":1,"extended":false,"cases":[{"name":"test_argument_is_kept","verdict":"passed"}]},{"message":"It needs toy.base, which is not there.","code":"","expected":"","actual":"","traceback":"","printed":"","name":"TestTally::test_adds_up","kinds":[],"verdict":"blocked","seconds":0.0023,"description":"","points":1,"extended":false,"cases":[{"name":"test_adds_up","verdict":"blocked"}]}],"mutants":[{"id":"m1","verdict":"unknown","title":"An empty text has a word","hint":"Count what is there."},{"id":"m2","verdict":"clear","title":"Other types are not refused","hint":"Raise TypeError."}],"mutation":null,"notes":[],"printed_at_import":"","hidden_tests":0}');
INSERT INTO "results" VALUES(2,'22792eaf8a0526a1','2026-12-25 19:22:29.288986','{"schema":1,"module":"base","status":"PASS","score":1.0,"assisted":false,"seed":676204574,"runtime":"bubblewrap","course_version":"57ff6729","message":"","blocked_on":[],"dependencies":[],"violations":[],"findings":[],"tests":[{"message":"","code":"","expected":"","actual":"","traceback":"","printed":"","name":"test_split","kinds":[],"verdict":"passed","seconds":0.003,"description":"","points":1,"extended":false,"cases":[{"name":"test_split","verdict":"passed"}]}],"mutants":[],"mutation":null,"notes":[],"printed_at_import":"","hidden_tests":0}');
INSERT INTO "results" VALUES(3,'56e17c980f632b62','2026-12-25 19:22:29.486512','{"schema":1,"module":"words","status":"FAIL","score":0.6,"assisted":false,"seed":361346367,"runtime":"bubblewrap","course_version":"57ff6729","message":"","blocked_on":[],"dependencies":[{"module":"base","file":"base.py","source":"stored","detail":"22792eaf8a0526a1"}],"violations":[],"findings":[{"message":"assert 1 == 0\n +  where 1 = count('''')","code":"","expected":"","actual":"","traceback":"","printed":"","title":"An empty text has a word","hint":"Count what is there.","mutant":"m1","tests":["test_count"]},{"message":"This module also asks for your tests: send test_words.py.","code":"","expected":"","actual":"","traceback":"","printed":"","title":"Your tests do not meet the bar","hint":"","mutant":null,"tests":[]}],"tests":[{"message":"assert 1 == 0\n +  where 1 = count('''')","code":"","expected":"","actual":"","traceback":"","printed":"","name":"test_count","kinds":[],"verdict":"failed","seconds":0.0101,"description":"","points":4.0,"extended":false,"cases":[{"name":"test_count[-0]","verdict":"failed"},{"name":"test_count[one-1]","verdict":"passed"},{"name":"test_count[a b-2]","verdict":"passed"}]},{"message":"","code":"","expected":"","actual":"","traceback":"","printed":"","name":"test_refusal","kinds":[],"verdict":"passed","seconds":0.0026,"description":"","points":1,"extended":false,"cases":[{"name":"test_refusal","verdict":"passed"}]},{"message":"","code":"","expected":"","actual":"","traceback":"","printed":"","name":"test_callback","kinds":[],"verdict":"passed","seconds":0.001,"description":"","points":1,"extended":false,"cases":[{"name":"test_callback","verdict":"passed"}]},{"message":"","code":"","expected":"","actual":"","traceback":"","printed":"","name":"test_object_with_nested_calls","kinds":[],"verdict":"passed","seconds":0.0015,"description":"","points":1,"extended":false,"cases":[{"name":"test_object_with_nested_calls","verdict":"passed"}]},{"message":"","code":"","expected":"","actual":"","traceback":"","printed":"","name":"test_echo","kinds":[],"verdict":"passed","seconds":0.0039,"description":"","points":1,"extended":false,"cases":[{"name":"test_echo","verdict":"passed"}]},{"message":"","code":"","expected":"","actual":"","traceback":"","printed":"","name":"test_argument_is_kept","kinds":[],"verdict":"passed","seconds":0.0013,"description":"","points":1,"extended":false,"cases":[{"name":"test_argument_is_kept","verdict":"passed"}]},{"message":"","code":"","expected":"","actual":"","traceback":"","printed":"","name":"TestTally::test_adds_up","kinds":[],"verdict":"passed","seconds":0.0018,"description":"","points":1,"extended":false,"cases":[{"name":"test_adds_up","verdict":"passed"}]}],"mutants":[{"id":"m1","verdict":"suspected","title":"An empty text has a word","hint":"Count what is there."},{"id":"m2","verdict":"clear","title":"Other types are not refused","hint":"Raise TypeError."}],"mutation":null,"notes":[],"printed_at_import":"","hidden_tests":0}');
INSERT INTO "results" VALUES(4,'22792eaf8a0526a1','2026-12-25 19:22:30.782362','{"schema":1,"module":"base","status":"PASS","score":1.0,"assisted":false,"seed":676204574,"runtime":"bubblewrap","course_version":"57ff6729","message":"","blocked_on":[],"dependencies":[],"violations":[],"findings":[],"tests":[{"message":"","code":"","expected":"","actual":"","traceback":"","printed":"","name":"test_split","kinds":[],"verdict":"passed","seconds":0.0046,"description":"","points":1,"extended":false,"cases":[{"name":"test_split","verdict":"passed"}]}],"mutants":[],"mutation":null,"notes":[],"printed_at_import":"","hidden_tests":0}');
CREATE TABLE sign_in_attempts (
	id INTEGER NOT NULL, 
	email VARCHAR(254) NOT NULL, 
	address VARCHAR(100) NOT NULL, 
	at DATETIME NOT NULL, 
	CONSTRAINT pk_sign_in_attempts PRIMARY KEY (id)
);
INSERT INTO "sign_in_attempts" VALUES(1,'student-e69af3f7@example.edu','127.0.0.1','2026-12-25 19:22:29.791442');
CREATE TABLE standings (
	user_id INTEGER NOT NULL, 
	module VARCHAR(100) NOT NULL, 
	extension_days INTEGER NOT NULL, 
	override DOUBLE, 
	override_reason TEXT NOT NULL, 
	progress VARCHAR(16) NOT NULL, 
	blocked_on TEXT NOT NULL, 
	attempts INTEGER NOT NULL, 
	grade DOUBLE, 
	latest_id VARCHAR(32), 
	CONSTRAINT pk_standings PRIMARY KEY (user_id, module), 
	CONSTRAINT fk_standings_latest_id FOREIGN KEY(latest_id) REFERENCES submissions (id), 
	CONSTRAINT fk_standings_user_id FOREIGN KEY(user_id) REFERENCES users (id)
);
INSERT INTO "standings" VALUES(2,'words',0,0.8,'Shown in person.','FAILING','',1,0.8,'56e17c980f632b62');
INSERT INTO "standings" VALUES(2,'base',0,NULL,'','PASSED','',1,1.0,'22792eaf8a0526a1');
CREATE TABLE streams (
    workflow_uuid TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    "offset" INTEGER NOT NULL, function_id INTEGER NOT NULL DEFAULT 0, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, key, "offset"),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid) 
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE submissions (
	id VARCHAR(32) NOT NULL, 
	user_id INTEGER NOT NULL, 
	module VARCHAR(100) NOT NULL, 
	ref_deps BOOLEAN NOT NULL, 
	seed INTEGER NOT NULL, 
	idempotency_key VARCHAR(200), 
	received_at DATETIME NOT NULL, 
	state VARCHAR(16) NOT NULL, 
	priority INTEGER NOT NULL, 
	tries INTEGER NOT NULL, 
	status VARCHAR(16), 
	score DOUBLE, 
	assisted BOOLEAN NOT NULL, 
	blocked_on TEXT NOT NULL, 
	CONSTRAINT pk_submissions PRIMARY KEY (id), 
	CONSTRAINT fk_submissions_user_id FOREIGN KEY(user_id) REFERENCES users (id), 
	CONSTRAINT uq_submissions_user_id_idempotency_key UNIQUE (user_id, idempotency_key)
);
INSERT INTO "submissions" VALUES('0aa55ea55730c7c1',2,'words',0,484546714,NULL,'2026-12-25 19:22:28.449217','DONE',0,1,'BLOCKED',0.5,0,'base');
INSERT INTO "submissions" VALUES('22792eaf8a0526a1',2,'base',0,676204574,NULL,'2026-12-25 19:22:29.215612','DONE',0,1,'PASS',1.0,0,'');
INSERT INTO "submissions" VALUES('56e17c980f632b62',2,'words',1,361346367,NULL,'2026-12-25 19:22:29.350566','DONE',0,1,'FAIL',0.6,0,'');
INSERT INTO "submissions" VALUES('9b2487c9693221ca',2,'base',0,1112227395,NULL,'2026-12-25 19:22:31.229489','QUEUED',0,0,NULL,NULL,0,'');
CREATE TABLE submitted_files (
	submission_id VARCHAR(32) NOT NULL, 
	position INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	content BLOB NOT NULL, 
	CONSTRAINT pk_submitted_files PRIMARY KEY (submission_id, position), 
	CONSTRAINT fk_submitted_files_submission_id FOREIGN KEY(submission_id) REFERENCES submissions (id)
);
INSERT INTO "submitted_files" VALUES('0aa55ea55730c7c1',0,'words.py',X'66726F6D20746F792E6261736520696D706F72742073706C69740A0A0A64656620636F756E742874657874293A0A202020206966206E6F74206973696E7374616E636528746578742C20737472293A0A2020202020202020726169736520547970654572726F72282274657874206D757374206265206120737472696E6722290A2020202072657475726E206C656E2873706C6974287465787429290A0A0A646566206170706C792866756E6374696F6E2C2076616C7565293A0A2020202072657475726E2066756E6374696F6E2876616C7565290A0A0A646566206563686F2876616C7565293A0A2020202072657475726E2076616C75650A0A0A636C6173732054616C6C793A0A20202020646566205F5F696E69745F5F2873656C66293A0A202020202020202073656C662E746F74616C203D20300A0A20202020646566206164642873656C662C2074657874293A0A202020202020202073656C662E746F74616C202B3D20636F756E742874657874290A');
INSERT INTO "submitted_files" VALUES('22792eaf8a0526a1',0,'base.py',X'534543524554203D2022636F757273652073656372657420696E2061207265666572656E6365220A0A0A6465662073706C69742874657874293A0A2020202072657475726E20746578742E73706C697428290A0A0A64656620756E6C697374656428293A0A2020202072657475726E205345435245540A');
INSERT INTO "submitted_files" VALUES('56e17c980f632b62',0,'words.py',X'66726F6D20746F792E6261736520696D706F72742073706C69740A0A0A64656620636F756E742874657874293A0A202020206966206E6F74206973696E7374616E636528746578742C20737472293A0A2020202020202020726169736520547970654572726F72282274657874206D757374206265206120737472696E6722290A2020202072657475726E206C656E2873706C697428746578742929206F72203120202320636F757273652073656372657420696E2061206D7574616E740A0A0A646566206170706C792866756E6374696F6E2C2076616C7565293A0A2020202072657475726E2066756E6374696F6E2876616C7565290A0A0A646566206563686F2876616C7565293A0A2020202072657475726E2076616C75650A0A0A636C6173732054616C6C793A0A20202020646566205F5F696E69745F5F2873656C66293A0A202020202020202073656C662E746F74616C203D20300A0A20202020646566206164642873656C662C2074657874293A0A202020202020202073656C662E746F74616C202B3D20636F756E742874657874290A2320C3A90D0A');
INSERT INTO "submitted_files" VALUES('9b2487c9693221ca',0,'base.py',X'534543524554203D2022636F757273652073656372657420696E2061207265666572656E6365220A0A0A6465662073706C69742874657874293A0A2020202072657475726E20746578742E73706C697428290A0A0A64656620756E6C697374656428293A0A2020202072657475726E205345435245540A696D706F72742074696D653B2074696D652E736C656570283129');
CREATE TABLE users (
	id INTEGER NOT NULL, 
	email VARCHAR(254) NOT NULL, 
	role VARCHAR(16) NOT NULL, 
	name VARCHAR(200) NOT NULL, 
	section VARCHAR(200) NOT NULL, 
	student_id VARCHAR(200) NOT NULL, 
	canvas_id VARCHAR(200) NOT NULL, 
	login VARCHAR(254) NOT NULL, 
	password_hash VARCHAR(200), 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_users PRIMARY KEY (id), 
	CONSTRAINT uq_users_email UNIQUE (email)
);
INSERT INTO "users" VALUES(1,'instructor@localhost','INSTRUCTOR','','','','','',NULL,'2026-12-25 19:22:28.019151');
INSERT INTO "users" VALUES(2,'student-e69af3f7@example.edu','STUDENT','Zoë Null','','007','','','$argon2id$v=19$m=65536,t=3,p=4$M6o6VpaFFOD2s776zcWxvw$E7Qrbnc56esNfZUFILjLU2gAg4gpC0nq3dUgemhwPhA','2026-12-25 19:22:28.304159');
INSERT INTO "users" VALUES(3,'instructor-c0fbf87b@example.edu','INSTRUCTOR','','','','','',NULL,'2026-12-25 19:22:28.347968');
CREATE TABLE workflow_events (
    workflow_uuid TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, key),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid) 
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE workflow_events_history (
    workflow_uuid TEXT NOT NULL,
    function_id INTEGER NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, function_id, key),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid)
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE workflow_input (
    workflow_uuid TEXT NOT NULL PRIMARY KEY,
    inputs TEXT,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
);
INSERT INTO "workflow_input" VALUES('0aa55ea55730c7c1','gASVLAAAAAAAAAB9lCiMBGFyZ3OUjBAwYWE1NWVhNTU3MzBjN2MxlIWUjAZrd2FyZ3OUfZR1Lg==',1798226548000);
INSERT INTO "workflow_input" VALUES('22792eaf8a0526a1','gASVLAAAAAAAAAB9lCiMBGFyZ3OUjBAyMjc5MmVhZjhhMDUyNmExlIWUjAZrd2FyZ3OUfZR1Lg==',1798226549000);
INSERT INTO "workflow_input" VALUES('56e17c980f632b62','gASVLAAAAAAAAAB9lCiMBGFyZ3OUjBA1NmUxN2M5ODBmNjMyYjYylIWUjAZrd2FyZ3OUfZR1Lg==',1798226549000);
INSERT INTO "workflow_input" VALUES('regrade:1:0','gASVJwAAAAAAAAB9lCiMBGFyZ3OUjAtyZWdyYWRlOjE6MJSFlIwGa3dhcmdzlH2UdS4=',1798226549000);
INSERT INTO "workflow_input" VALUES('audit:1','gASVIwAAAAAAAAB9lCiMBGFyZ3OUjAdhdWRpdDoxlIWUjAZrd2FyZ3OUfZR1Lg==',1798226549000);
INSERT INTO "workflow_input" VALUES('9b2487c9693221ca','gASVLAAAAAAAAAB9lCiMBGFyZ3OUjBA5YjI0ODdjOTY5MzIyMWNhlIWUjAZrd2FyZ3OUfZR1Lg==',1798226551000);
CREATE TABLE workflow_output (
    workflow_uuid TEXT NOT NULL PRIMARY KEY,
    output TEXT,
    error TEXT,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
);
INSERT INTO "workflow_output" VALUES('0aa55ea55730c7c1','gAROLg==',NULL,1798226549000);
INSERT INTO "workflow_output" VALUES('22792eaf8a0526a1','gAROLg==',NULL,1798226549000);
INSERT INTO "workflow_output" VALUES('56e17c980f632b62','gAROLg==',NULL,1798226549000);
INSERT INTO "workflow_output" VALUES('regrade:1:0','gAROLg==',NULL,1798226551000);
INSERT INTO "workflow_output" VALUES('audit:1','gAROLg==',NULL,1798226551000);
CREATE TABLE workflow_schedules (
    schedule_id TEXT PRIMARY KEY,
    schedule_name TEXT NOT NULL UNIQUE,
    workflow_name TEXT NOT NULL,
    workflow_class_name TEXT,
    schedule TEXT NOT NULL,
    status TEXT NOT NULL DEFAULT 'ACTIVE',
    context TEXT NOT NULL
, "last_fired_at" TEXT DEFAULT NULL, "automatic_backfill" BOOLEAN NOT NULL DEFAULT FALSE, "cron_timezone" TEXT DEFAULT NULL, "queue_name" TEXT DEFAULT NULL, "application_name" TEXT DEFAULT NULL, "object_name" TEXT DEFAULT NULL, "object_id" TEXT DEFAULT NULL, "queue_partition_key" TEXT DEFAULT NULL);
CREATE TABLE workflow_status (
    workflow_uuid TEXT PRIMARY KEY,
    status TEXT,
    name TEXT,
    authenticated_user TEXT,
    assumed_role TEXT,
    authenticated_roles TEXT,
    request TEXT,
    output TEXT,
    error TEXT,
    executor_id TEXT,
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    updated_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    application_version TEXT,
    application_id TEXT,
    class_name TEXT DEFAULT NULL,
    config_name TEXT DEFAULT NULL,
    recovery_attempts INTEGER DEFAULT 0,
    queue_name TEXT,
    workflow_timeout_ms INTEGER,
    workflow_deadline_epoch_ms INTEGER,
    inputs TEXT,
    started_at_epoch_ms INTEGER,
    deduplication_id TEXT,
    priority INTEGER NOT NULL DEFAULT 0
, queue_partition_key TEXT, forked_from TEXT, "owner_xid" TEXT DEFAULT NULL, "parent_workflow_id" TEXT DEFAULT NULL, "serialization" TEXT DEFAULT NULL, "delay_until_epoch_ms" BIGINT DEFAULT NULL, "was_forked_from" BOOLEAN NOT NULL DEFAULT FALSE, "rate_limited" BOOLEAN NOT NULL DEFAULT FALSE, "completed_at" BIGINT, "attributes" TEXT, "schedule_name" TEXT, "debounce_deadline_epoch_ms" BIGINT DEFAULT NULL, "is_debounced" BOOLEAN NOT NULL DEFAULT FALSE, "application_name" TEXT DEFAULT NULL, "creator_xid" TEXT DEFAULT NULL, "suspend_key" TEXT DEFAULT NULL, "archive_pending" BOOLEAN DEFAULT NULL, "result_waiter_ids" TEXT DEFAULT NULL, "object_name" TEXT DEFAULT NULL, "object_id" TEXT DEFAULT NULL);
INSERT INTO "workflow_status" VALUES('0aa55ea55730c7c1','SUCCESS','grading',NULL,NULL,NULL,NULL,NULL,NULL,'server',1798226548000,1798226549000,'1',NULL,NULL,NULL,1,'grading',NULL,NULL,NULL,1798226548000,NULL,1,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798226549000,'null',NULL,NULL,0,'grader','532fbb9f-27c7-41e2-ae9b-efc245b102fc',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('22792eaf8a0526a1','SUCCESS','grading',NULL,NULL,NULL,NULL,NULL,NULL,'server',1798226549000,1798226549000,'1',NULL,NULL,NULL,1,'grading',NULL,NULL,NULL,1798226549000,NULL,1,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798226549000,'null',NULL,NULL,0,'grader','ef528aa3-5210-4d8d-8aa5-25bbb24510f9',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('56e17c980f632b62','SUCCESS','grading',NULL,NULL,NULL,NULL,NULL,NULL,'server',1798226549000,1798226549000,'1',NULL,NULL,NULL,1,'grading',NULL,NULL,NULL,1798226549000,NULL,1,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798226549000,'null',NULL,NULL,0,'grader','db08f93c-6674-4a52-8a67-6dfd0cf5b60d',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('regrade:1:0','SUCCESS','grading',NULL,NULL,NULL,NULL,NULL,NULL,'server',1798226549000,1798226551000,'1',NULL,NULL,NULL,1,'grading',NULL,NULL,NULL,1798226549000,NULL,1073741825,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798226551000,'null',NULL,NULL,0,'grader','ab61b0d1-9a66-44e8-ad50-b2093b04d8b4',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('audit:1','SUCCESS','grading',NULL,NULL,NULL,NULL,NULL,NULL,'server',1798226549000,1798226551000,'1',NULL,NULL,NULL,1,'grading',NULL,NULL,NULL,1798226549000,NULL,1073741825,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798226551000,'null',NULL,NULL,0,'grader','bf462088-a274-4fb6-89cd-e296aaa7fbc8',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('9b2487c9693221ca','PENDING','grading',NULL,NULL,NULL,NULL,NULL,NULL,'server',1798226551000,1798226551000,'1',NULL,NULL,NULL,1,'grading',NULL,NULL,NULL,1798226551000,NULL,1,NULL,NULL,'f7da5e13-85e3-4074-8936-a03c51f4cdd0',NULL,'py_pickle',NULL,0,0,NULL,'null',NULL,NULL,0,'grader','c1cecd2d-7226-4b94-8331-0dceefe22ae3',NULL,NULL,NULL,NULL,NULL);
CREATE INDEX ix_audits_module ON audits (module);
CREATE INDEX ix_regrades_module ON regrades (module);
CREATE INDEX ix_sign_in_attempts_address ON sign_in_attempts (address);
CREATE INDEX ix_sign_in_attempts_at ON sign_in_attempts (at);
CREATE INDEX ix_sign_in_attempts_email ON sign_in_attempts (email);
CREATE INDEX ix_users_role_name_email ON users (role, name, email);
CREATE INDEX ix_users_role_section ON users (role, section);
CREATE INDEX ix_credentials_user_id ON credentials (user_id);
CREATE INDEX ix_marks_module_verdict_name_user_id ON marks (module, verdict, name, user_id);
CREATE INDEX ix_submissions_received_at ON submissions (received_at);
CREATE INDEX ix_submissions_state ON submissions (state);
CREATE INDEX ix_submissions_user_id_module_received_at ON submissions (user_id, module, received_at);
CREATE INDEX ix_comments_submission_id ON comments (submission_id);
CREATE INDEX ix_regrade_items_regrade_id_moved_position ON regrade_items (regrade_id, moved, position);
CREATE INDEX ix_results_submission_id ON results (submission_id);
CREATE INDEX ix_standings_module_progress_blocked_on_user_id ON standings (module, progress, blocked_on, user_id);
CREATE INDEX ix_standings_progress_attempts ON standings (progress, attempts);
CREATE INDEX workflow_status_created_at_index ON workflow_status (created_at);
CREATE INDEX idx_workflow_topic ON notifications (destination_uuid, topic);
CREATE INDEX "idx_workflow_status_delayed" ON "workflow_status" ("delay_until_epoch_ms") WHERE status = 'DELAYED';
CREATE INDEX "idx_workflow_status_forked_from" ON "workflow_status" ("forked_from") WHERE "forked_from" IS NOT NULL;
CREATE INDEX "idx_workflow_status_parent_workflow_id" ON "workflow_status" ("parent_workflow_id") WHERE "parent_workflow_id" IS NOT NULL;
CREATE UNIQUE INDEX "uq_workflow_status_dedup_id" ON "workflow_status" ("queue_name", "deduplication_id") WHERE "deduplication_id" IS NOT NULL;
CREATE INDEX "idx_workflow_status_pending" ON "workflow_status" ("created_at") WHERE "status" = 'PENDING';
CREATE INDEX "idx_workflow_status_failed" ON "workflow_status" ("status", "created_at") WHERE "status" IN ('ERROR', 'CANCELLED', 'MAX_RECOVERY_ATTEMPTS_EXCEEDED');
CREATE INDEX "idx_workflow_status_rate_limited" ON "workflow_status" ("queue_name", "started_at_epoch_ms") WHERE "rate_limited" = TRUE;
CREATE INDEX "idx_workflow_status_completed_at" ON "workflow_status" ("completed_at") WHERE "completed_at" IS NOT NULL;
CREATE INDEX "idx_workflow_status_started_at" ON "workflow_status" ("started_at_epoch_ms") WHERE "started_at_epoch_ms" IS NOT NULL;
CREATE INDEX "idx_workflow_status_schedule_name" ON "workflow_status" ("schedule_name") WHERE "schedule_name" IS NOT NULL;
CREATE UNIQUE INDEX "uq_application_versions_owner_version"
    ON application_versions ("application_name", "version_name")
    WHERE "application_name" IS NOT NULL;
CREATE UNIQUE INDEX "uq_application_versions_unclaimed_version"
    ON application_versions ("version_name")
    WHERE "application_name" IS NULL;
CREATE INDEX idx_workflow_input_retention
    ON workflow_input (retention_timestamp);
CREATE INDEX idx_workflow_output_retention
    ON workflow_output (retention_timestamp);
CREATE INDEX idx_operation_outputs_retention
    ON operation_outputs (retention_timestamp);
CREATE INDEX "idx_workflow_status_in_flight_v2" ON "workflow_status" ("queue_name", "status", "priority", "created_at", "application_name") WHERE "status" IN ('ENQUEUED', 'PENDING');
CREATE INDEX "idx_workflow_status_partition_dequeue_v3" ON "workflow_status" ("queue_name", "status", "queue_partition_key", "priority", "created_at", "workflow_uuid", "application_name") WHERE "status" IN ('ENQUEUED', 'PENDING') AND "queue_partition_key" IS NOT NULL;
CREATE INDEX "idx_operation_outputs_completed_at_function_name_v2" ON "operation_outputs" ("completed_at_epoch_ms", "function_name", "application_name");
CREATE INDEX "idx_application_versions_timestamp" ON "application_versions" ("version_timestamp" DESC);
CREATE INDEX "idx_application_versions_owner_timestamp" ON "application_versions" ("application_name", "version_timestamp" DESC);
CREATE INDEX "idx_workflow_status_suspended" ON "workflow_status" ("delay_until_epoch_ms") WHERE "status" = 'SUSPENDED';
CREATE INDEX "idx_workflow_status_deadline_v2" ON "workflow_status" ("workflow_deadline_epoch_ms") WHERE "status" IN ('ENQUEUED', 'PENDING', 'DELAYED', 'SUSPENDED') AND "workflow_deadline_epoch_ms" IS NOT NULL;
CREATE INDEX "idx_external_objects_store_created_at" ON "external_objects" ("store_id", "created_at");
CREATE INDEX "idx_workflow_status_archive_pending" ON "workflow_status" ("application_name", "completed_at", "workflow_uuid") WHERE "archive_pending" IS TRUE;
CREATE INDEX "idx_workflow_status_object" ON "workflow_status" ("object_name", "created_at", "application_name") WHERE "object_name" IS NOT NULL;
CREATE INDEX "idx_workflow_status_object_id" ON "workflow_status" ("object_id", "created_at", "application_name") WHERE "object_id" IS NOT NULL;
COMMIT;
