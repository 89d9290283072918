BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0004');
CREATE TABLE application_versions (
    version_id TEXT NOT NULL PRIMARY KEY,
    version_name TEXT NOT NULL UNIQUE,
    version_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
, "application_name" TEXT DEFAULT NULL);
INSERT INTO "application_versions" VALUES('8b503b61-0a8a-478a-969c-f74d04831ae9','1',1798587107000,1798587107000,'grader');
CREATE TABLE audits (
	id INTEGER NOT NULL, 
	module VARCHAR(100) NOT NULL, 
	course_version VARCHAR(64) NOT NULL, 
	document TEXT, 
	CONSTRAINT pk_audits PRIMARY KEY (id)
);
INSERT INTO "audits" VALUES(1,'base','84322d61','{"done":true,"sound":true,"problems":[],"generated":{},"kill_matrix":{},"cautions":[]}');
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
INSERT INTO "comments" VALUES(1,'4fee34bb531b7a31',3,'2026-12-29 23:31:53.126941','Close.');
CREATE TABLE courses (
	id INTEGER NOT NULL, 
	offered_at DATETIME NOT NULL, 
	version VARCHAR(64) NOT NULL, 
	review VARCHAR(16) NOT NULL, 
	problem TEXT NOT NULL, 
	files BLOB NOT NULL, 
	CONSTRAINT pk_courses PRIMARY KEY (id)
);
INSERT INTO "courses" VALUES(1,'2026-12-29 23:31:47.232957','84322d61','ACCEPTED','',X'8BB56D7574616E74732F776F7264732F6D312E746F6D6CC5010F7469746C65203D2022416E20656D707479207465787420686173206120776F7264220A68696E74203D2022436F756E7420776861742069732074686572652E220A6B696C6C65645F6279203D205B22746573745F636F756E74225D0A6564697473203D205B7B206F6C64203D20226C656E2873706C697428746578742929222C206E6577203D20226C656E2873706C697428746578742929206F72203120202320636F757273652073656372657420696E2061206D7574616E7422207D5D0A7769746E6573736573203D205B7B20636865636B203D2027746573745F636F756E742822222C203029272C20636F6E74726F6C203D2027746573745F636F756E7428226F6E65222C20312927207D5D0AB56D7574616E74732F776F7264732F6D322E746F6D6CC4FB7469746C65203D20224F7468657220747970657320617265206E6F742072656675736564220A68696E74203D2022526169736520547970654572726F722E220A6B696C6C65645F6279203D205B22746573745F7265667573616C225D0A6564697473203D205B7B206F6C64203D2027726169736520547970654572726F72282274657874206D757374206265206120737472696E672229272C206E6577203D202272657475726E203022207D5D0A7769746E6573736573203D205B7B20636865636B203D2022746573745F7265667573616C2829222C20636F6E74726F6C203D2027746573745F636F756E7428226F6E65222C20312927207D5D0ABA7265666572656E63652F626173652F6D6F64756C652E746F6D6CC451676976656E203D205B22612E637376225D0A7469746C65203D202253706C697474696E67220A66696C65203D2022746F792F626173652E7079220A66756E6374696F6E73203D205B2273706C6974225D0ABB7265666572656E63652F626173652F707974686F6E2F612E637376C442353231383663393333393933646134303832623363646337633430626234626637333562333931666635346132656637386330333764646136633338613638302034D9217265666572656E63652F626173652F707974686F6E2F746F792F626173652E7079C477534543524554203D2022636F757273652073656372657420696E2061207265666572656E6365220A0A0A6465662073706C69742874657874293A0A2020202072657475726E20746578742E73706C697428290A0A0A64656620756E6C697374656428293A0A2020202072657475726E205345435245540ABB7265666572656E63652F626173652F746573745F626173652E7079C45666726F6D20746F792E6261736520696D706F72742073706C69740A0A0A64656620746573745F73706C697428293A0A202020206173736572742073706C69742822612020622229203D3D205B2261222C202262225D0AB57265666572656E63652F636F757273652E746F6D6CC43D7469746C65203D2022546F7920636F75727365220A0A5B6D696C6573746F6E65735D0A6669727374203D205B2262617365222C2022776F726473225D0ABB7265666572656E63652F776F7264732F636F6E66746573742E7079C44A696D706F7274207079746573740A0A0A407079746573742E666978747572650A6465662073656E74656E636528293A0A2020202072657475726E2022746F206265206F72206E6F74220ABB7265666572656E63652F776F7264732F6D6F64756C652E746F6D6CC4F37469746C65203D2022576F726473220A66696C65203D2022746F792F776F7264732E7079220A66756E6374696F6E73203D205B22636F756E74222C20226170706C79222C20226563686F222C202254616C6C79225D0A6E65656473203D205B2262617365225D0A6370755F7365636F6E6473203D20302E350A0A5B74657374735D0A746573745F636F756E74203D207B20706F696E7473203D2034207D0A746573745F617267756D656E745F69735F6B657074203D207B20636F70795F6261636B203D2074727565207D0A0A5B6D75746174696F6E5D0A626172203D20302E350A7265717569726564203D205B226D31225D0AD9237265666572656E63652F776F7264732F707974686F6E2F746F792F776F7264732E7079C5017466726F6D20746F792E6261736520696D706F72742073706C69740A0A0A64656620636F756E742874657874293A0A202020206966206E6F74206973696E7374616E636528746578742C20737472293A0A2020202020202020726169736520547970654572726F72282274657874206D757374206265206120737472696E6722290A2020202072657475726E206C656E2873706C6974287465787429290A0A0A646566206170706C792866756E6374696F6E2C2076616C7565293A0A2020202072657475726E2066756E6374696F6E2876616C7565290A0A0A646566206563686F2876616C7565293A0A2020202072657475726E2076616C75650A0A0A636C6173732054616C6C793A0A20202020646566205F5F696E69745F5F2873656C66293A0A202020202020202073656C662E746F74616C203D20300A0A20202020646566206164642873656C662C2074657874293A0A202020202020202073656C662E746F74616C202B3D20636F756E742874657874290ABD7265666572656E63652F776F7264732F746573745F776F7264732E7079C5049E696D706F7274206E756D7079206173206E700A696D706F7274207079746573740A66726F6D20746F792E776F72647320696D706F72742054616C6C792C206170706C792C20636F756E742C206563686F0A0A0A636C61737320446F75626C65723A0A202020205F616E73776572203D2022636F757273652073656372657420696E206120636174616C6F67220A20202020666163746F72203D20320A0A202020206465662074696D65732873656C662C2078293A0A202020202020202072657475726E2073656C662E666163746F72202A20780A0A20202020646566205F5F63616C6C5F5F2873656C662C2078293A0A202020202020202072657475726E206170706C792873656C662E74696D65732C2078290A0A0A407079746573742E6D61726B2E706172616D657472697A6528282274657874222C2022657870656374656422292C205B2822222C2030292C2028226F6E65222C2031292C202822612062222C2032295D290A64656620746573745F636F756E7428746578742C206578706563746564293A0A2020202061737365727420636F756E74287465787429203D3D2065787065637465640A0A0A64656620746573745F7265667573616C28293A0A2020202077697468207079746573742E72616973657328547970654572726F72293A0A2020202020202020636F756E74284E6F6E65290A0A0A64656620746573745F63616C6C6261636B28293A0A20202020617373657274206170706C79286C616D62646120783A2078202B20312C203129203D3D20320A0A0A64656620746573745F6F626A6563745F776974685F6E65737465645F63616C6C7328293A0A20202020617373657274206170706C7928446F75626C657228292C20323129203D3D2034320A0A0A64656620746573745F6563686F28293A0A2020202041203D206E702E6172616E676528362C2064747970653D6E702E666C6F61743332292E7265736861706528322C2033292E540A2020202042203D206563686F2841290A202020206173736572742028422E64747970652C20422E666C6167732E665F636F6E746967756F757329203D3D2028412E64747970652C2054727565290A20202020617373657274206E702E616C6C636C6F736528412C2042290A2020202061737365727420616C6C286D6170286C616D6264612076616C75653A206563686F2876616C756529203D3D2076616C75652C205B28312C205B322E352C204E6F6E655D292C207B2261223A20622262227D2C20322A2A38305D29290A0A0A64656620746573745F617267756D656E745F69735F6B65707428293A0A2020202041203D206E702E6F6E65732832290A202020206563686F2841290A2020202061737365727420412E746F6C6973742829203D3D205B312C20315D0A0A0A636C617373205465737454616C6C793A0A2020202064656620746573745F616464735F75702873656C662C2073656E74656E6365293A0A202020202020202074616C6C79203D2054616C6C7928290A202020202020202074616C6C792E6164642873656E74656E6365290A202020202020202074616C6C792E6164642822626522290A20202020202020206173736572742074616C6C792E746F74616C203D3D20350A');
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
INSERT INTO "credentials" VALUES(1,1,'SIGN_IN','283b337422a19209fe211c5c4d322a934d97b8e274fa3acd5e2c89fd05e972df','','2026-12-29 23:31:51.251791','2026-12-30 23:31:51.250539');
INSERT INTO "credentials" VALUES(2,2,'API','2627a216785d69258a67dee45b5512b0a44b2bd287fb5a561b5b238e3cac3243','','2026-12-29 23:31:51.714902',NULL);
INSERT INTO "credentials" VALUES(3,3,'API','c51fae9eadc02a1923316cf066f87dcce3b36bc3d99f2879f3e0821b251f4c40','','2026-12-29 23:31:51.785591',NULL);
CREATE TABLE data_pieces (
	digest VARCHAR(64) NOT NULL, 
	position INTEGER NOT NULL, 
	content BLOB NOT NULL, 
	CONSTRAINT pk_data_pieces PRIMARY KEY (digest, position)
);
INSERT INTO "data_pieces" VALUES('52186c933993da4082b3cdc7c40bb4bf735b391ff54a2ef78c037dda6c38a680',0,X'312C320A');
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
CREATE TABLE follow_ups (
	submission_id VARCHAR(32) NOT NULL, 
	step VARCHAR(16) NOT NULL, 
	dated DATETIME NOT NULL, 
	not_before DATETIME, 
	urgency INTEGER NOT NULL, 
	worker VARCHAR(100) NOT NULL, 
	tries INTEGER NOT NULL, 
	document TEXT, 
	CONSTRAINT pk_follow_ups PRIMARY KEY (submission_id, step), 
	CONSTRAINT fk_follow_ups_submission_id FOREIGN KEY(submission_id) REFERENCES submissions (id)
);
INSERT INTO "follow_ups" VALUES('4fee34bb531b7a31','LINE','2026-12-29 23:31:52.545518',NULL,4,'vm-bffeafc8',1,NULL);
INSERT INTO "follow_ups" VALUES('4fee34bb531b7a31','MUTANT','2026-12-29 23:31:52.545518',NULL,3,'',0,NULL);
CREATE TABLE heartbeats (
	name VARCHAR(100) NOT NULL, 
	runtime VARCHAR(20) NOT NULL, 
	slots INTEGER NOT NULL, 
	alive_until DATETIME NOT NULL, 
	CONSTRAINT pk_heartbeats PRIMARY KEY (name)
);
INSERT INTO "heartbeats" VALUES('vm-bffeafc8','bubblewrap',2,'2026-12-29 23:32:03.000000');
CREATE TABLE log (
	id INTEGER NOT NULL, 
	at DATETIME NOT NULL, 
	actor_id INTEGER NOT NULL, 
	action TEXT NOT NULL, 
	CONSTRAINT pk_log PRIMARY KEY (id), 
	CONSTRAINT fk_log_actor_id FOREIGN KEY(actor_id) REFERENCES users (id)
);
INSERT INTO "log" VALUES(1,'2026-12-29 23:31:51.837896',3,'set the policy of words: due at 2099-01-01 12:00:00+00:00, max attempts 9');
INSERT INTO "log" VALUES(2,'2026-12-29 23:31:53.111329',3,'adjusted words for student-e8a76ed7@example.edu: override 80%, extension of 0 days. Shown in person.');
INSERT INTO "log" VALUES(3,'2026-12-29 23:31:53.125852',3,'commented on submission 4fee34bb531b7a31 of student-e8a76ed7@example.edu');
INSERT INTO "log" VALUES(4,'2026-12-29 23:31:53.155484',3,'started regrade 1 of base for all');
INSERT INTO "log" VALUES(5,'2026-12-29 23:31:53.194829',3,'started an audit of base');
INSERT INTO "log" VALUES(6,'2026-12-29 23:31:55.461862',3,'named a mistake in words: "No echo". Hint: Give it back.');
CREATE TABLE marks (
	user_id INTEGER NOT NULL, 
	module VARCHAR(100) NOT NULL, 
	verdict VARCHAR(16) NOT NULL, 
	name VARCHAR(200) NOT NULL, 
	CONSTRAINT pk_marks PRIMARY KEY (user_id, module, verdict, name), 
	CONSTRAINT fk_marks_user_id FOREIGN KEY(user_id) REFERENCES users (id)
);
INSERT INTO "marks" VALUES(2,'words','failed','test_echo');
CREATE TABLE named_mistakes (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	module VARCHAR(100) NOT NULL, 
	title TEXT NOT NULL, 
	hint TEXT NOT NULL
);
INSERT INTO "named_mistakes" VALUES(1,'words','No echo','Give it back.');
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
INSERT INTO "operation_outputs" VALUES('course:1',1,'work','gAROLg==',NULL,NULL,1798587108727,1798587111207,'py_pickle','grader',1798587111000);
INSERT INTO "operation_outputs" VALUES('course:1 9f977f0286db7df5',1,'work','gAROLg==',NULL,NULL,1798587108730,1798587111577,'py_pickle','grader',1798587111000);
INSERT INTO "operation_outputs" VALUES('889b003a7463f035',1,'work','gAROLg==',NULL,NULL,1798587111886,1798587112358,'py_pickle','grader',1798587112000);
INSERT INTO "operation_outputs" VALUES('6552f121dff1f17c',1,'work','gAROLg==',NULL,NULL,1798587112417,1798587112488,'py_pickle','grader',1798587112000);
INSERT INTO "operation_outputs" VALUES('4fee34bb531b7a31',1,'work','gAROLg==',NULL,NULL,1798587112567,1798587112838,'py_pickle','grader',1798587112000);
INSERT INTO "operation_outputs" VALUES('regrade:1:0',1,'work','gAROLg==',NULL,NULL,1798587113189,1798587113489,'py_pickle','grader',1798587113000);
INSERT INTO "operation_outputs" VALUES('audit:1',1,'work','gAROLg==',NULL,NULL,1798587113528,1798587115340,'py_pickle','grader',1798587115000);
CREATE TABLE policies (
	module VARCHAR(100) NOT NULL, 
	document TEXT NOT NULL, 
	CONSTRAINT pk_policies PRIMARY KEY (module)
);
INSERT INTO "policies" VALUES('words','{"release_at":null,"due_at":"2099-01-01T12:00:00Z","late_percent_per_day":100.0,"max_attempts":9,"attempts_per_day":null,"counts":"best","assisted_counts":true,"hidden_tests":[],"reveal":"never","show_reference":false,"show_line":true}');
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
INSERT INTO "queues" VALUES('46F743031019C8415BBD614C326D4863','grading',NULL,2,NULL,NULL,1,0,0.15,1798587107000,1798587107715,'grader',NULL,NULL,NULL,NULL);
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
INSERT INTO "regrade_items" VALUES(1,0,'6552f121dff1f17c',1,0,1.0,1.0,1.0,1.0);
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
INSERT INTO "regrades" VALUES(1,'base','2026-12-29 23:31:53.142678',1,1,0,0);
CREATE TABLE results (
	id INTEGER NOT NULL, 
	submission_id VARCHAR(32) NOT NULL, 
	graded_at DATETIME NOT NULL, 
	report TEXT NOT NULL, 
	CONSTRAINT pk_results PRIMARY KEY (id), 
	CONSTRAINT fk_results_submission_id FOREIGN KEY(submission_id) REFERENCES submissions (id)
);
INSERT INTO "results" VALUES(1,'889b003a7463f035','2026-12-29 23:31:52.342858','{"schema":1,"module":"words","status":"BLOCKED","score":0.5,"assisted":false,"seed":219736234,"runtime":"bubblewrap","course_version":"84322d61","message":"","file":null,"line":null,"cell":null,"blocked_on":[{"module":"base","reason":"missing"}],"dependencies":[{"module":"base","file":"base.py","source":"none","detail":"","closed":false}],"violations":[],"findings":[{"message":"This module also asks for your tests: send test_words.py.","description":"","function":"","calls":[],"uses":[],"raised":"","slip":"","code":"","expected":"","actual":"","diff":"","traceback":"","printed":"","file":null,"line":null,"cell":null,"locations":[],"matrices":[],"tables":[],"symptoms":[],"title":"Your tests do not meet the bar","hint":"","mutant":null,"tests":[]}],"tests":[{"message":"It needs toy.base, which is not there.","description":"","function":"","calls":[],"uses":[],"raised":"","slip":"","code":"","expected":"","actual":"","diff":"","traceback":"","printed":"","file":null,"line":null,"cell":null,"locations":[],"matrices":[],"tables":[],"symptoms":[],"name":"test_count","kinds":[],"verdict":"blocked","seconds":0.0015,"points":4.0,"extended":false,"cases":[{"name":"test_count[-0]","verdict":"blocked"}],"notes":[],"shared":false,"partial_points":0.0,"visibility":"visible","informs":false},{"message":"","description":"","function":"","calls":[],"uses":[],"raised":"","slip":"","code":"","expected":"","actual":"","diff":"","traceback":"","printed":"","file":null,"line":null,"cell":null,"locations":[],"matrices":[],"tables":[],"symptoms":[],"name":"test_refusal","kinds":[],"verdict":"passed","seconds":0.0031,"points":1,"extended":false,"cases":[{"name":"test_refusal","verdict":"passed"}],"notes":[],"shared":false,"partial_points":0,"visibility":"visible","informs":false},{"message":"","description":"","function":"","calls":[],"uses":[],"raised":"","slip":"","code":"","expected":"","actual":"","diff":"","traceback":"","printed":"","file":null,"line":null,"cell":null,"locations":[],"matrices":[],"tables":[],"symptoms":[],"name":"test_callback","kinds":[],"verdict":"passed","seconds":0.0085,"points":1,"extended":false,"cases":[{"name":"test_callback","verdict":"passed"}],"notes":[],"shared":false,"partial_points":0,"visibility":"visible","informs":false},{"message":"","description":"","function":"","calls":[],"uses":[],"raised":"","slip":"","code":"","expected":"","actual":"","diff":"","traceback":"","printed":"","file":null,"line":null,"cell":null,"locations":[],"matrices":[],"tables":[],"symptoms":[],"name":"test_object_with_nested_calls","kinds":[],"verdict":"passed","seconds":0.0033,"points":1,"extended":false,"cases":[{"name":"test_object_with_nested_calls","verdict":"passed"}],"notes":[],"shared":false,"partial_points":0,"visibility":"visible","informs":false},{"message":"","description":"","function":"","calls":[],"uses":[],"raised":"","slip":"","code":"","expected":"","actual":"","diff":"","traceback":"","printed":"","file":null,"line":null,"cell":null,"locations":[],"matrices":[],"tables":[],"symptoms":[],"name":"test_echo","kinds":[],"verdict":"passed","seconds":0.0044,"points":1,"extended":false,"cases":[{"name":"test_echo","verdict":"passed"}],"notes":[],"shared":false,"partial_points":0,"visibility":"visible","informs":false},{"message":"","description":"","function":"","calls":[],"uses":[],"raised":"","slip":"","code":"","expected":"","actual":"","diff":"","traceback":"","printed":"","file":null,"line":null,"cell":null,"locations":[],"matrices":[],"tables":[],"symptoms":[],"name":"test_argument_is_kept","kinds":[],"verdict":"passed","seconds":0.0015,"points":1,"extended":false,"cases":[{"name":"test_argument_is_kept","verdict":"passed"}],"notes":[],"shared":false,"partial_points":0,"visibility":"visible","informs":false},{"message":"It needs toy.base, which is not there.","description":"","function":"","calls":[],"uses":[],"raised":"","slip":"","code":"","expected":"","actual":"","diff":"","traceback":"","printed":"","file":null,"line":null,"cell":null,"locations":[],"matrices":[],"tables":[],"symptoms":[],"name":"TestTally::test_adds_up","kinds":[],"verdict":"blocked","seconds":0.0015,"points":1,"extended":false,"cases":[{"name":"test_adds_up","verdict":"blocked"}],"notes":[],"shared":false,"partial_points":0.0,"visibility":"visible","informs":false}],"skipped":[],"mutants":[{"id":"m1","verdict":"unknown","title":"An empty text has a word","hint":"Count what is there.","passes":[]},{"id":"m2","verdict":"clear","title":"Other types are not refused","hint":"Raise TypeError.","passes":[]}],"mutation":null,"notes":[],"printed_at_import":"","figures":[],"line_to_look_at":null,"hidden_tests":0}');
INSERT INTO "results" VALUES(2,'6552f121dff1f17c','2026-12-29 23:31:52.473763','{"schema":1,"module":"base","status":"PASS","score":1.0,"assisted":false,"seed":1111968766,"runtime":"bubblewrap","course_version":"84322d61","message":"","file":null,"line":null,"cell":null,"blocked_on":[],"dependencies":[],"violations":[],"findings":[],"tests":[{"message":"","description":"","function":"","calls":[],"uses":[],"raised":"","slip":"","code":"","expected":"","actual":"","diff":"","traceback":"","printed":"","file":null,"line":null,"cell":null,"locations":[],"matrices":[],"tables":[],"symptoms":[],"name":"test_split","kinds":[],"verdict":"passed","seconds":0.0008,"points":1,"extended":false,"cases":[{"name":"test_split","verdict":"passed"}],"notes":[],"shared":false,"partial_points":0,"visibility":"visible","informs":false}],"skipped":[],"mutants":[],"mutation":null,"notes":[],"printed_at_import":"","figures":[],"line_to_look_at":null,"hidden_tests":0}');
INSERT INTO "results" VALUES(3,'4fee34bb531b7a31','2026-12-29 23:31:52.821686','{"schema":1,"module":"words","status":"FAIL","score":0.9,"assisted":false,"seed":202373854,"runtime":"bubblewrap","course_version":"84322d61","message":"","file":null,"line":null,"cell":null,"blocked_on":[],"dependencies":[{"module":"base","file":"base.py","source":"stored","detail":"6552f121dff1f17c","closed":false}],"violations":[],"findings":[{"message":"AttributeError: ''NoneType'' object has no attribute ''dtype''","description":"","function":"echo","calls":["echo"],"uses":[],"raised":"","slip":"nothing","code":"import numpy as np\nfrom toy.words import echo\n\nA = np.array([[0.0, 3.0], [1.0, 4.0], [2.0, 5.0]], dtype=''float32'')\necho(A)","expected":"","actual":"None","diff":"","traceback":"","printed":"","file":null,"line":null,"cell":null,"locations":[],"matrices":[],"tables":[],"symptoms":[],"title":"echo returns nothing","hint":"A function gives None unless it reaches a return with a value. Follow this call line by line. Methods such as list.sort and list.append give None too.","mutant":null,"tests":["test_echo"]},{"message":"This module also asks for your tests: send test_words.py.","description":"","function":"","calls":[],"uses":[],"raised":"","slip":"","code":"","expected":"","actual":"","diff":"","traceback":"","printed":"","file":null,"line":null,"cell":null,"locations":[],"matrices":[],"tables":[],"symptoms":[],"title":"Your tests do not meet the bar","hint":"","mutant":null,"tests":[]}],"tests":[{"message":"","description":"","function":"","calls":[],"uses":[],"raised":"","slip":"","code":"","expected":"","actual":"","diff":"","traceback":"","printed":"","file":null,"line":null,"cell":null,"locations":[],"matrices":[],"tables":[],"symptoms":[],"name":"test_count","kinds":[],"verdict":"passed","seconds":0.0042,"points":4.0,"extended":false,"cases":[{"name":"test_count[-0]","verdict":"passed"},{"name":"test_count[one-1]","verdict":"passed"},{"name":"test_count[a b-2]","verdict":"passed"}],"notes":[],"shared":false,"partial_points":0,"visibility":"visible","informs":false},{"message":"","description":"","function":"","calls":[],"uses":[],"raised":"","slip":"","code":"","expected":"","actual":"","diff":"","traceback":"","printed":"","file":null,"line":null,"cell":null,"locations":[],"matrices":[],"tables":[],"symptoms":[],"name":"test_refusal","kinds":[],"verdict":"passed","seconds":0.0061,"points":1,"extended":false,"cases":[{"name":"test_refusal","verdict":"passed"}],"notes":[],"shared":false,"partial_points":0,"visibility":"visible","informs":false},{"message":"","description":"","function":"","calls":[],"uses":[],"raised":"","slip":"","code":"","expected":"","actual":"","diff":"","traceback":"","printed":"","file":null,"line":null,"cell":null,"locations":[],"matrices":[],"tables":[],"symptoms":[],"name":"test_callback","kinds":[],"verdict":"passed","seconds":0.0021,"points":1,"extended":false,"cases":[{"name":"test_callback","verdict":"passed"}],"notes":[],"shared":false,"partial_points":0,"visibility":"visible","informs":false},{"message":"","description":"","function":"","calls":[],"uses":[],"raised":"","slip":"","code":"","expected":"","actual":"","diff":"","traceback":"","printed":"","file":null,"line":null,"cell":null,"locations":[],"matrices":[],"tables":[],"symptoms":[],"name":"test_object_with_nested_calls","kinds":[],"verdict":"passed","seconds":0.0041,"points":1,"extended":false,"cases":[{"name":"test_object_with_nested_calls","verdict":"passed"}],"notes":[],"shared":false,"partial_points":0,"visibility":"visible","informs":false},{"message":"AttributeError: ''NoneType'' object has no attribute ''dtype''","description":"","function":"echo","calls":["echo"],"uses":[],"raised":"","slip":"nothing","code":"import numpy as np\nfrom toy.words import echo\n\nA = np.array([[0.0, 3.0], [1.0, 4.0], [2.0, 5.0]], dtype=''float32'')\necho(A)","expected":"","actual":"None","diff":"","traceback":"","printed":"","file":null,"line":null,"cell":null,"locations":[],"matrices":[],"tables":[],"symptoms":[],"name":"test_echo","kinds":[],"verdict":"failed","seconds":0.0053,"points":1,"extended":false,"cases":[{"name":"test_echo","verdict":"failed"}],"notes":[],"shared":false,"partial_points":0,"visibility":"visible","informs":false},{"message":"","description":"","function":"","calls":[],"uses":[],"raised":"","slip":"","code":"","expected":"","actual":"","diff":"","traceback":"","printed":"","file":null,"line":null,"cell":null,"locations":[],"matrices":[],"tables":[],"symptoms":[],"name":"test_argument_is_kept","kinds":[],"verdict":"passed","seconds":0.002,"points":1,"extended":false,"cases":[{"name":"test_argument_is_kept","verdict":"passed"}],"notes":[],"shared":false,"partial_points":0,"visibility":"visible","informs":false},{"message":"","description":"","function":"","calls":[],"uses":[],"raised":"","slip":"","code":"","expected":"","actual":"","diff":"","traceback":"","printed":"","file":null,"line":null,"cell":null,"locations":[],"matrices":[],"tables":[],"symptoms":[],"name":"TestTally::test_adds_up","kinds":[],"verdict":"passed","seconds":0.0025,"points":1,"extended":false,"cases":[{"name":"test_adds_up","verdict":"passed"}],"notes":[],"shared":false,"partial_points":0,"visibility":"visible","informs":false}],"skipped":[],"mutants":[{"id":"m1","verdict":"clear","title":"An empty text has a word","hint":"Count what is there.","passes":[]},{"id":"m2","verdict":"clear","title":"Other types are not refused","hint":"Raise TypeError.","passes":[]}],"mutation":null,"notes":[],"printed_at_import":"","figures":[],"line_to_look_at":null,"hidden_tests":0}');
INSERT INTO "results" VALUES(4,'6552f121dff1f17c','2026-12-29 23:31:53.386984','{"schema":1,"module":"base","status":"PASS","score":1.0,"assisted":false,"seed":1111968766,"runtime":"bubblewrap","course_version":"84322d61","message":"","file":null,"line":null,"cell":null,"blocked_on":[],"dependencies":[],"violations":[],"findings":[],"tests":[{"message":"","description":"","function":"","calls":[],"uses":[],"raised":"","slip":"","code":"","expected":"","actual":"","diff":"","traceback":"","printed":"","file":null,"line":null,"cell":null,"locations":[],"matrices":[],"tables":[],"symptoms":[],"name":"test_split","kinds":[],"verdict":"passed","seconds":0.0033,"points":1,"extended":false,"cases":[{"name":"test_split","verdict":"passed"}],"notes":[],"shared":false,"partial_points":0,"visibility":"visible","informs":false}],"skipped":[],"mutants":[],"mutation":null,"notes":[],"printed_at_import":"","figures":[],"line_to_look_at":null,"hidden_tests":0}');
CREATE TABLE sign_in_attempts (
	id INTEGER NOT NULL, 
	email VARCHAR(254) NOT NULL, 
	address VARCHAR(100) NOT NULL, 
	at DATETIME NOT NULL, 
	CONSTRAINT pk_sign_in_attempts PRIMARY KEY (id)
);
INSERT INTO "sign_in_attempts" VALUES(1,'student-e8a76ed7@example.edu','127.0.0.1','2026-12-29 23:31:53.238373');
CREATE TABLE signatures (
	submission_id VARCHAR(32) NOT NULL, 
	user_id INTEGER NOT NULL, 
	module VARCHAR(100) NOT NULL, 
	catalog VARCHAR(32) NOT NULL, 
	"key" VARCHAR(32) NOT NULL, 
	is_hole BOOLEAN NOT NULL, 
	explained BOOLEAN NOT NULL, 
	digests TEXT NOT NULL, 
	failures TEXT NOT NULL, 
	test_to_add TEXT NOT NULL, 
	CONSTRAINT pk_signatures PRIMARY KEY (submission_id), 
	CONSTRAINT fk_signatures_submission_id FOREIGN KEY(submission_id) REFERENCES submissions (id), 
	CONSTRAINT fk_signatures_user_id FOREIGN KEY(user_id) REFERENCES users (id)
);
INSERT INTO "signatures" VALUES('6552f121dff1f17c',2,'base','c5263012e94c05cc7d5b533644deb513','',0,0,'{}','[]','');
INSERT INTO "signatures" VALUES('4fee34bb531b7a31',2,'words','ad655a0b8cfe71dd6752223696726599','ea77acf76932fbce82b6a33160c79248',0,0,'{"test_echo":"b9d6cc690954f4172921b7360cf1a7b0"}','[{"message":"AttributeError: ''NoneType'' object has no attribute ''dtype''","description":"","function":"echo","calls":["echo"],"uses":[],"raised":"","slip":"nothing","code":"import numpy as np\nfrom toy.words import echo\n\nA = np.array([[0.0, 3.0], [1.0, 4.0], [2.0, 5.0]], dtype=''float32'')\necho(A)","expected":"","actual":"None","diff":"","traceback":"","printed":"","file":null,"line":null,"cell":null,"locations":[],"matrices":[],"tables":[],"symptoms":[],"name":"test_echo","kinds":[],"verdict":"failed","seconds":0.0053,"points":1,"extended":false,"cases":[{"name":"test_echo","verdict":"failed"}],"notes":[],"shared":false,"partial_points":0,"visibility":"visible","informs":false}]','');
CREATE TABLE specimens (
	id INTEGER NOT NULL, 
	mistake_id INTEGER NOT NULL, 
	submission_id VARCHAR(32) NOT NULL, 
	mutant BLOB, 
	CONSTRAINT pk_specimens PRIMARY KEY (id), 
	CONSTRAINT fk_specimens_mistake_id FOREIGN KEY(mistake_id) REFERENCES named_mistakes (id), 
	CONSTRAINT fk_specimens_submission_id FOREIGN KEY(submission_id) REFERENCES signatures (submission_id), 
	CONSTRAINT uq_specimens_submission_id UNIQUE (submission_id)
);
INSERT INTO "specimens" VALUES(1,1,'4fee34bb531b7a31',NULL);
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
INSERT INTO "standings" VALUES(2,'words',0,0.8,'Shown in person.','FAILING','',1,0.8,'4fee34bb531b7a31');
INSERT INTO "standings" VALUES(2,'base',0,NULL,'','PASSED','',1,1.0,'6552f121dff1f17c');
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
INSERT INTO "submissions" VALUES('889b003a7463f035',2,'words',0,219736234,NULL,'2026-12-29 23:31:51.856032','DONE',0,1,'BLOCKED',0.5,0,'base');
INSERT INTO "submissions" VALUES('6552f121dff1f17c',2,'base',0,1111968766,NULL,'2026-12-29 23:31:52.403454','DONE',0,1,'PASS',1.0,0,'');
INSERT INTO "submissions" VALUES('4fee34bb531b7a31',2,'words',1,202373854,NULL,'2026-12-29 23:31:52.545518','DONE',0,1,'FAIL',0.9,0,'');
INSERT INTO "submissions" VALUES('a5aec2b747d17f39',2,'base',0,12421875,NULL,'2026-12-29 23:31:55.494561','QUEUED',0,0,NULL,NULL,0,'');
CREATE TABLE submitted_files (
	submission_id VARCHAR(32) NOT NULL, 
	position INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	content BLOB NOT NULL, 
	CONSTRAINT pk_submitted_files PRIMARY KEY (submission_id, position), 
	CONSTRAINT fk_submitted_files_submission_id FOREIGN KEY(submission_id) REFERENCES submissions (id)
);
INSERT INTO "submitted_files" VALUES('889b003a7463f035',0,'words.py',X'66726F6D20746F792E6261736520696D706F72742073706C69740A0A0A64656620636F756E742874657874293A0A202020206966206E6F74206973696E7374616E636528746578742C20737472293A0A2020202020202020726169736520547970654572726F72282274657874206D757374206265206120737472696E6722290A2020202072657475726E206C656E2873706C6974287465787429290A0A0A646566206170706C792866756E6374696F6E2C2076616C7565293A0A2020202072657475726E2066756E6374696F6E2876616C7565290A0A0A646566206563686F2876616C7565293A0A2020202072657475726E2076616C75650A0A0A636C6173732054616C6C793A0A20202020646566205F5F696E69745F5F2873656C66293A0A202020202020202073656C662E746F74616C203D20300A0A20202020646566206164642873656C662C2074657874293A0A202020202020202073656C662E746F74616C202B3D20636F756E742874657874290A');
INSERT INTO "submitted_files" VALUES('6552f121dff1f17c',0,'base.py',X'534543524554203D2022636F757273652073656372657420696E2061207265666572656E6365220A0A0A6465662073706C69742874657874293A0A2020202072657475726E20746578742E73706C697428290A0A0A64656620756E6C697374656428293A0A2020202072657475726E205345435245540A');
INSERT INTO "submitted_files" VALUES('4fee34bb531b7a31',0,'words.py',X'66726F6D20746F792E6261736520696D706F72742073706C69740A0A0A64656620636F756E742874657874293A0A202020206966206E6F74206973696E7374616E636528746578742C20737472293A0A2020202020202020726169736520547970654572726F72282274657874206D757374206265206120737472696E6722290A2020202072657475726E206C656E2873706C6974287465787429290A0A0A646566206170706C792866756E6374696F6E2C2076616C7565293A0A2020202072657475726E2066756E6374696F6E2876616C7565290A0A0A646566206563686F2876616C7565293A0A2020202072657475726E2076616C75650A0A0A636C6173732054616C6C793A0A20202020646566205F5F696E69745F5F2873656C66293A0A202020202020202073656C662E746F74616C203D20300A0A20202020646566206164642873656C662C2074657874293A0A202020202020202073656C662E746F74616C202B3D20636F756E742874657874290A646566206563686F2876616C7565293A207061737320202320C3A90D0A');
INSERT INTO "submitted_files" VALUES('a5aec2b747d17f39',0,'base.py',X'534543524554203D2022636F757273652073656372657420696E2061207265666572656E6365220A0A0A6465662073706C69742874657874293A0A2020202072657475726E20746578742E73706C697428290A0A0A64656620756E6C697374656428293A0A2020202072657475726E205345435245540A696D706F72742074696D653B2074696D652E736C656570283129');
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
INSERT INTO "users" VALUES(1,'instructor@localhost','INSTRUCTOR','','','','','',NULL,'2026-12-29 23:31:51.246752');
INSERT INTO "users" VALUES(2,'student-e8a76ed7@example.edu','STUDENT','Zoë Null','','007','','','$argon2id$v=19$m=65536,t=3,p=4$UHn9ZqCSrho6tbM05eV+AA$uUGDFDuJLUFkcDZQErGY87zU/djmasAUugfeR2I2yVI','2026-12-29 23:31:51.669655');
INSERT INTO "users" VALUES(3,'instructor-2ba336bc@example.edu','INSTRUCTOR','','','','','',NULL,'2026-12-29 23:31:51.719055');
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
INSERT INTO "workflow_input" VALUES('course:1','gASVJAAAAAAAAAB9lCiMBGFyZ3OUjAhjb3Vyc2U6MZSFlIwGa3dhcmdzlH2UdS4=',1798587107000);
INSERT INTO "workflow_input" VALUES('course:1 9f977f0286db7df5','gASVJAAAAAAAAAB9lCiMBGFyZ3OUjAhjb3Vyc2U6MZSFlIwGa3dhcmdzlH2UdS4=',1798587108000);
INSERT INTO "workflow_input" VALUES('889b003a7463f035','gASVLAAAAAAAAAB9lCiMBGFyZ3OUjBA4ODliMDAzYTc0NjNmMDM1lIWUjAZrd2FyZ3OUfZR1Lg==',1798587111000);
INSERT INTO "workflow_input" VALUES('6552f121dff1f17c','gASVLAAAAAAAAAB9lCiMBGFyZ3OUjBA2NTUyZjEyMWRmZjFmMTdjlIWUjAZrd2FyZ3OUfZR1Lg==',1798587112000);
INSERT INTO "workflow_input" VALUES('4fee34bb531b7a31','gASVLAAAAAAAAAB9lCiMBGFyZ3OUjBA0ZmVlMzRiYjUzMWI3YTMxlIWUjAZrd2FyZ3OUfZR1Lg==',1798587112000);
INSERT INTO "workflow_input" VALUES('regrade:1:0','gASVJwAAAAAAAAB9lCiMBGFyZ3OUjAtyZWdyYWRlOjE6MJSFlIwGa3dhcmdzlH2UdS4=',1798587113000);
INSERT INTO "workflow_input" VALUES('audit:1','gASVIwAAAAAAAAB9lCiMBGFyZ3OUjAdhdWRpdDoxlIWUjAZrd2FyZ3OUfZR1Lg==',1798587113000);
INSERT INTO "workflow_input" VALUES('a5aec2b747d17f39','gASVLAAAAAAAAAB9lCiMBGFyZ3OUjBBhNWFlYzJiNzQ3ZDE3ZjM5lIWUjAZrd2FyZ3OUfZR1Lg==',1798587115000);
CREATE TABLE workflow_output (
    workflow_uuid TEXT NOT NULL PRIMARY KEY,
    output TEXT,
    error TEXT,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
);
INSERT INTO "workflow_output" VALUES('course:1','gAROLg==',NULL,1798587111000);
INSERT INTO "workflow_output" VALUES('course:1 9f977f0286db7df5','gAROLg==',NULL,1798587111000);
INSERT INTO "workflow_output" VALUES('889b003a7463f035','gAROLg==',NULL,1798587112000);
INSERT INTO "workflow_output" VALUES('6552f121dff1f17c','gAROLg==',NULL,1798587112000);
INSERT INTO "workflow_output" VALUES('4fee34bb531b7a31','gAROLg==',NULL,1798587112000);
INSERT INTO "workflow_output" VALUES('regrade:1:0','gAROLg==',NULL,1798587113000);
INSERT INTO "workflow_output" VALUES('audit:1','gAROLg==',NULL,1798587115000);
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
INSERT INTO "workflow_status" VALUES('course:1','SUCCESS','grading',NULL,NULL,NULL,NULL,NULL,NULL,'vm-bffeafc8',1798587107000,1798587111000,'1',NULL,NULL,NULL,1,'grading',NULL,NULL,NULL,1798587108000,NULL,1,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798587111000,'null',NULL,NULL,0,'grader','4dadc831-1d0b-4714-9512-6dab0298aed4',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('course:1 9f977f0286db7df5','SUCCESS','grading',NULL,NULL,NULL,NULL,NULL,NULL,'vm-bffeafc8',1798587108000,1798587111000,'1',NULL,NULL,NULL,1,'grading',NULL,NULL,NULL,1798587108000,NULL,1,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798587111000,'null',NULL,NULL,0,'grader','c148f601-3f89-4818-95b8-0ac46050d3ce',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('889b003a7463f035','SUCCESS','grading',NULL,NULL,NULL,NULL,NULL,NULL,'vm-bffeafc8',1798587111000,1798587112000,'1',NULL,NULL,NULL,1,'grading',NULL,NULL,NULL,1798587111000,NULL,2,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798587112000,'null',NULL,NULL,0,'grader','580e4bf1-99c5-4d15-9f01-5440c4f53a36',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('6552f121dff1f17c','SUCCESS','grading',NULL,NULL,NULL,NULL,NULL,NULL,'vm-bffeafc8',1798587112000,1798587112000,'1',NULL,NULL,NULL,1,'grading',NULL,NULL,NULL,1798587112000,NULL,2,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798587112000,'null',NULL,NULL,0,'grader','c3876740-c997-437d-b5e0-fde03d5a9a19',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('4fee34bb531b7a31','SUCCESS','grading',NULL,NULL,NULL,NULL,NULL,NULL,'vm-bffeafc8',1798587112000,1798587112000,'1',NULL,NULL,NULL,1,'grading',NULL,NULL,NULL,1798587112000,NULL,2,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798587112000,'null',NULL,NULL,0,'grader','b0d6df11-b6e9-4175-ae1e-fbbfd2a1cbc7',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('regrade:1:0','SUCCESS','grading',NULL,NULL,NULL,NULL,NULL,NULL,'vm-bffeafc8',1798587113000,1798587113000,'1',NULL,NULL,NULL,1,'grading',NULL,NULL,NULL,1798587113000,NULL,1073741826,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798587113000,'null',NULL,NULL,0,'grader','432df2f5-8ba4-473d-b1a1-dcf5979b7a83',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('audit:1','SUCCESS','grading',NULL,NULL,NULL,NULL,NULL,NULL,'vm-bffeafc8',1798587113000,1798587115000,'1',NULL,NULL,NULL,1,'grading',NULL,NULL,NULL,1798587113000,NULL,1073741826,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798587115000,'null',NULL,NULL,0,'grader','90fd7fb5-7b9c-4fd6-8c8f-dc5af41741c8',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('a5aec2b747d17f39','PENDING','grading',NULL,NULL,NULL,NULL,NULL,NULL,'vm-bffeafc8',1798587115000,1798587115000,'1',NULL,NULL,NULL,1,'grading',NULL,NULL,NULL,1798587115000,NULL,2,NULL,NULL,'60fd8ebe-77c0-4f39-b50e-2f7134a2baec',NULL,'py_pickle',NULL,0,0,NULL,'null',NULL,NULL,0,'grader','ac333ddb-2fd0-411d-8925-8024cce6943f',NULL,NULL,NULL,NULL,NULL);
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
CREATE INDEX ix_follow_ups_urgency_dated ON follow_ups (urgency, dated);
CREATE INDEX ix_signatures_module_catalog_key_is_hole_explained_user_id ON signatures (module, catalog, "key", is_hole, explained, user_id);
CREATE INDEX ix_named_mistakes_module ON named_mistakes (module);
CREATE INDEX ix_specimens_mistake_id ON specimens (mistake_id);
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
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('named_mistakes',1);
COMMIT;
