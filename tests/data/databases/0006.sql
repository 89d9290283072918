BEGIN TRANSACTION;
CREATE TABLE accounts (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	email VARCHAR(254) NOT NULL, 
	password_hash VARCHAR(200), 
	password_set_at DATETIME, 
	vouched_by INTEGER, 
	CONSTRAINT uq_accounts_email UNIQUE (email)
);
INSERT INTO "accounts" VALUES(1,'instructor@localhost',NULL,NULL,NULL);
INSERT INTO "accounts" VALUES(2,'student-76c413dd@example.edu','$argon2id$v=19$m=65536,t=3,p=4$Rxm2yQPdKlx14sGQD0HtDQ$GecN+sN8cL+NhGynjGOhId75ksQ28Qfs83YmRISEJZ0','2026-12-31 18:51:04.900315',NULL);
INSERT INTO "accounts" VALUES(3,'instructor-bad3d57a@example.edu',NULL,NULL,NULL);
INSERT INTO "accounts" VALUES(4,'student-27986e0e@example.edu',NULL,NULL,NULL);
INSERT INTO "accounts" VALUES(5,'student-8c79fe60@example.edu',NULL,NULL,NULL);
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0006');
CREATE TABLE alike_pairs (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	comparison_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	submission_id VARCHAR(32) NOT NULL, 
	other_id VARCHAR(32) NOT NULL, 
	known_id INTEGER, 
	document TEXT NOT NULL, 
	course_id INTEGER NOT NULL, 
	CONSTRAINT fk_alike_pairs_comparison_id FOREIGN KEY(comparison_id) REFERENCES comparisons (id), 
	CONSTRAINT fk_alike_pairs_course_id FOREIGN KEY(course_id) REFERENCES offerings (id), 
	CONSTRAINT fk_alike_pairs_known_id FOREIGN KEY(known_id) REFERENCES known_solutions (id), 
	CONSTRAINT fk_alike_pairs_other_id FOREIGN KEY(other_id) REFERENCES submissions (id), 
	CONSTRAINT fk_alike_pairs_submission_id FOREIGN KEY(submission_id) REFERENCES submissions (id)
);
INSERT INTO "alike_pairs" VALUES(1,1,0,'bae412e65576a0ea','bae412e65576a0ea',1,'{"pair":{"first":"","second":"","similarity":0.5,"stands_out":false,"others":0,"first_regions":[],"second_regions":[],"mistakes":[]},"code":"7629acb789c75468593d38afaf64ec91"}',1);
CREATE TABLE application_versions (
    version_id TEXT NOT NULL PRIMARY KEY,
    version_name TEXT NOT NULL UNIQUE,
    version_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
, "application_name" TEXT DEFAULT NULL);
INSERT INTO "application_versions" VALUES('e66a03bd-f2b7-4883-8c71-156da2ac3bbb','1',1798743061000,1798743061000,'grader');
CREATE TABLE "audits" (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	module VARCHAR(100) NOT NULL, 
	course_version VARCHAR(64) NOT NULL, 
	document TEXT, 
	course_id INTEGER NOT NULL, 
	CONSTRAINT fk_audits_course_id FOREIGN KEY(course_id) REFERENCES offerings (id)
);
INSERT INTO "audits" VALUES(1,'base','84322d61','{"done":true,"sound":true,"problems":[],"generated":{},"kill_matrix":{},"cautions":[]}',1);
CREATE TABLE canvas_columns (
	module VARCHAR(100) NOT NULL, 
	assignment VARCHAR(30) NOT NULL, 
	course_id INTEGER NOT NULL, 
	CONSTRAINT pk_canvas_columns PRIMARY KEY (course_id, module), 
	CONSTRAINT fk_canvas_columns_course_id FOREIGN KEY(course_id) REFERENCES offerings (id)
);
INSERT INTO "canvas_columns" VALUES('base','55012',1);
CREATE TABLE "comments" (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	submission_id VARCHAR(32) NOT NULL, 
	author_id INTEGER NOT NULL, 
	at DATETIME NOT NULL, 
	text TEXT NOT NULL, 
	by_staff BOOLEAN NOT NULL, 
	sent_at DATETIME, 
	edited_at DATETIME, 
	html TEXT, 
	file TEXT, 
	file_number INTEGER, 
	cell INTEGER, 
	line INTEGER, 
	thread_id INTEGER, 
	answer_id INTEGER, 
	asks_regrade BOOLEAN DEFAULT 0 NOT NULL, 
	is_closed BOOLEAN DEFAULT 0 NOT NULL, 
	CONSTRAINT fk_comments_author_id FOREIGN KEY(author_id) REFERENCES users (id), 
	CONSTRAINT fk_comments_submission_id FOREIGN KEY(submission_id) REFERENCES submissions (id)
);
INSERT INTO "comments" VALUES(1,'1e4dc8107c68d075',3,'2026-12-31 18:51:04.938728','Close.',1,'2026-12-31 18:51:04.938728',NULL,'<p>Close.</p>
',NULL,NULL,NULL,NULL,NULL,NULL,0,0);
INSERT INTO "comments" VALUES(2,'bae412e65576a0ea',3,'2026-12-31 18:51:05.990954','Close.',1,NULL,NULL,'<p>Close.</p>
','base.py',1,NULL,1,NULL,NULL,0,0);
INSERT INTO "comments" VALUES(3,'bae412e65576a0ea',2,'2026-12-31 18:51:06.011001','Close.',0,'2026-12-31 18:51:06.011001',NULL,'<p>Close.</p>
',NULL,NULL,NULL,NULL,NULL,NULL,1,0);
CREATE TABLE compared_courses (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	comparison_id INTEGER NOT NULL, 
	other_id INTEGER, 
	course_id INTEGER NOT NULL, 
	CONSTRAINT fk_compared_courses_comparison_id FOREIGN KEY(comparison_id) REFERENCES comparisons (id), 
	CONSTRAINT fk_compared_courses_course_id FOREIGN KEY(course_id) REFERENCES offerings (id), 
	CONSTRAINT fk_compared_courses_other_id FOREIGN KEY(other_id) REFERENCES offerings (id)
);
INSERT INTO "compared_courses" VALUES(1,1,NULL,1);
CREATE TABLE compared_works (
	comparison_id INTEGER NOT NULL, 
	submission_id VARCHAR(32) NOT NULL, 
	attempt VARCHAR(16) NOT NULL, 
	is_compared BOOLEAN NOT NULL, 
	problem TEXT NOT NULL, 
	course_id INTEGER NOT NULL, 
	CONSTRAINT pk_compared_works PRIMARY KEY (comparison_id, submission_id), 
	CONSTRAINT fk_compared_works_comparison_id FOREIGN KEY(comparison_id) REFERENCES comparisons (id), 
	CONSTRAINT fk_compared_works_course_id FOREIGN KEY(course_id) REFERENCES offerings (id), 
	CONSTRAINT fk_compared_works_submission_id FOREIGN KEY(submission_id) REFERENCES submissions (id)
);
INSERT INTO "compared_works" VALUES(1,'bae412e65576a0ea','COUNTED',1,'',1);
CREATE TABLE comparisons (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	module VARCHAR(100) NOT NULL, 
	started_at DATETIME NOT NULL, 
	finished_at DATETIME, 
	worker VARCHAR(100) NOT NULL, 
	tries INTEGER NOT NULL, 
	problem TEXT NOT NULL, 
	document TEXT NOT NULL, 
	course_id INTEGER NOT NULL, 
	CONSTRAINT fk_comparisons_course_id FOREIGN KEY(course_id) REFERENCES offerings (id)
);
INSERT INTO "comparisons" VALUES(1,'base','2026-12-31 18:51:06.039798','2026-12-31 18:51:06.039114','',0,'','{"found":{"pairs":[],"more_pairs":0,"compared":0,"graded":0,"typical":null,"too_short":false,"not_compared":{},"partly_read":{},"all_common":[]},"students":0,"without_work":0,"unsigned":0,"has_reference":true,"known":[],"known_not_compared":[],"known_in_part":[]}',1);
CREATE TABLE conversations (
	submission_id VARCHAR(32) NOT NULL, 
	module VARCHAR(100) NOT NULL, 
	state VARCHAR(16) NOT NULL, 
	since DATETIME NOT NULL, 
	asks_regrade BOOLEAN NOT NULL, 
	course_id INTEGER NOT NULL, 
	CONSTRAINT pk_conversations PRIMARY KEY (submission_id), 
	CONSTRAINT fk_conversations_submission_id FOREIGN KEY(submission_id) REFERENCES submissions (id), 
	CONSTRAINT fk_conversations_course_id FOREIGN KEY(course_id) REFERENCES offerings (id)
);
INSERT INTO "conversations" VALUES('bae412e65576a0ea','base','OPEN','2026-12-31 18:51:06.011001',1,1);
CREATE TABLE course_links (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	platform_id INTEGER NOT NULL, 
	context VARCHAR(255) NOT NULL, 
	title VARCHAR(200) NOT NULL, 
	linked_by INTEGER, 
	roster_url TEXT NOT NULL, 
	columns_url TEXT NOT NULL, 
	grade_scopes JSON NOT NULL, 
	sync_due_at DATETIME, 
	synced_at DATETIME, 
	sync_problem TEXT NOT NULL, 
	left_out JSON NOT NULL, 
	course_id INTEGER NOT NULL, 
	CONSTRAINT fk_course_links_course_id FOREIGN KEY(course_id) REFERENCES offerings (id), 
	CONSTRAINT fk_course_links_linked_by FOREIGN KEY(linked_by) REFERENCES users (id), 
	CONSTRAINT fk_course_links_platform_id FOREIGN KEY(platform_id) REFERENCES platforms (id), 
	CONSTRAINT uq_course_links_platform_id_context UNIQUE (platform_id, context)
);
INSERT INTO "course_links" VALUES(1,1,'1','Close.',NULL,'','','[]',NULL,NULL,'','[]',1);
CREATE TABLE "courses" (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	offered_at DATETIME NOT NULL, 
	version VARCHAR(64) NOT NULL, 
	review VARCHAR(16) NOT NULL, 
	problem TEXT NOT NULL, 
	files BLOB NOT NULL, 
	origin VARCHAR(16) DEFAULT 'FOLDER' NOT NULL, 
	course_id INTEGER NOT NULL, 
	CONSTRAINT fk_courses_course_id FOREIGN KEY(course_id) REFERENCES offerings (id)
);
INSERT INTO "courses" VALUES(1,'2026-12-31 18:51:01.607522','84322d61','ACCEPTED','',X'8BB56D7574616E74732F776F7264732F6D312E746F6D6CC5010F7469746C65203D2022416E20656D707479207465787420686173206120776F7264220A68696E74203D2022436F756E7420776861742069732074686572652E220A6B696C6C65645F6279203D205B22746573745F636F756E74225D0A6564697473203D205B7B206F6C64203D20226C656E2873706C697428746578742929222C206E6577203D20226C656E2873706C697428746578742929206F72203120202320636F757273652073656372657420696E2061206D7574616E7422207D5D0A7769746E6573736573203D205B7B20636865636B203D2027746573745F636F756E742822222C203029272C20636F6E74726F6C203D2027746573745F636F756E7428226F6E65222C20312927207D5D0AB56D7574616E74732F776F7264732F6D322E746F6D6CC4FB7469746C65203D20224F7468657220747970657320617265206E6F742072656675736564220A68696E74203D2022526169736520547970654572726F722E220A6B696C6C65645F6279203D205B22746573745F7265667573616C225D0A6564697473203D205B7B206F6C64203D2027726169736520547970654572726F72282274657874206D757374206265206120737472696E672229272C206E6577203D202272657475726E203022207D5D0A7769746E6573736573203D205B7B20636865636B203D2022746573745F7265667573616C2829222C20636F6E74726F6C203D2027746573745F636F756E7428226F6E65222C20312927207D5D0ABA7265666572656E63652F626173652F6D6F64756C652E746F6D6CC451676976656E203D205B22612E637376225D0A7469746C65203D202253706C697474696E67220A66696C65203D2022746F792F626173652E7079220A66756E6374696F6E73203D205B2273706C6974225D0ABB7265666572656E63652F626173652F707974686F6E2F612E637376C442353231383663393333393933646134303832623363646337633430626234626637333562333931666635346132656637386330333764646136633338613638302034D9217265666572656E63652F626173652F707974686F6E2F746F792F626173652E7079C477534543524554203D2022636F757273652073656372657420696E2061207265666572656E6365220A0A0A6465662073706C69742874657874293A0A2020202072657475726E20746578742E73706C697428290A0A0A64656620756E6C697374656428293A0A2020202072657475726E205345435245540ABB7265666572656E63652F626173652F746573745F626173652E7079C45666726F6D20746F792E6261736520696D706F72742073706C69740A0A0A64656620746573745F73706C697428293A0A202020206173736572742073706C69742822612020622229203D3D205B2261222C202262225D0AB57265666572656E63652F636F757273652E746F6D6CC43D7469746C65203D2022546F7920636F75727365220A0A5B6D696C6573746F6E65735D0A6669727374203D205B2262617365222C2022776F726473225D0ABB7265666572656E63652F776F7264732F636F6E66746573742E7079C44A696D706F7274207079746573740A0A0A407079746573742E666978747572650A6465662073656E74656E636528293A0A2020202072657475726E2022746F206265206F72206E6F74220ABB7265666572656E63652F776F7264732F6D6F64756C652E746F6D6CC4F37469746C65203D2022576F726473220A66696C65203D2022746F792F776F7264732E7079220A66756E6374696F6E73203D205B22636F756E74222C20226170706C79222C20226563686F222C202254616C6C79225D0A6E65656473203D205B2262617365225D0A6370755F7365636F6E6473203D20302E350A0A5B74657374735D0A746573745F636F756E74203D207B20706F696E7473203D2034207D0A746573745F617267756D656E745F69735F6B657074203D207B20636F70795F6261636B203D2074727565207D0A0A5B6D75746174696F6E5D0A626172203D20302E350A7265717569726564203D205B226D31225D0AD9237265666572656E63652F776F7264732F707974686F6E2F746F792F776F7264732E7079C5017466726F6D20746F792E6261736520696D706F72742073706C69740A0A0A64656620636F756E742874657874293A0A202020206966206E6F74206973696E7374616E636528746578742C20737472293A0A2020202020202020726169736520547970654572726F72282274657874206D757374206265206120737472696E6722290A2020202072657475726E206C656E2873706C6974287465787429290A0A0A646566206170706C792866756E6374696F6E2C2076616C7565293A0A2020202072657475726E2066756E6374696F6E2876616C7565290A0A0A646566206563686F2876616C7565293A0A2020202072657475726E2076616C75650A0A0A636C6173732054616C6C793A0A20202020646566205F5F696E69745F5F2873656C66293A0A202020202020202073656C662E746F74616C203D20300A0A20202020646566206164642873656C662C2074657874293A0A202020202020202073656C662E746F74616C202B3D20636F756E742874657874290ABD7265666572656E63652F776F7264732F746573745F776F7264732E7079C5049E696D706F7274206E756D7079206173206E700A696D706F7274207079746573740A66726F6D20746F792E776F72647320696D706F72742054616C6C792C206170706C792C20636F756E742C206563686F0A0A0A636C61737320446F75626C65723A0A202020205F616E73776572203D2022636F757273652073656372657420696E206120636174616C6F67220A20202020666163746F72203D20320A0A202020206465662074696D65732873656C662C2078293A0A202020202020202072657475726E2073656C662E666163746F72202A20780A0A20202020646566205F5F63616C6C5F5F2873656C662C2078293A0A202020202020202072657475726E206170706C792873656C662E74696D65732C2078290A0A0A407079746573742E6D61726B2E706172616D657472697A6528282274657874222C2022657870656374656422292C205B2822222C2030292C2028226F6E65222C2031292C202822612062222C2032295D290A64656620746573745F636F756E7428746578742C206578706563746564293A0A2020202061737365727420636F756E74287465787429203D3D2065787065637465640A0A0A64656620746573745F7265667573616C28293A0A2020202077697468207079746573742E72616973657328547970654572726F72293A0A2020202020202020636F756E74284E6F6E65290A0A0A64656620746573745F63616C6C6261636B28293A0A20202020617373657274206170706C79286C616D62646120783A2078202B20312C203129203D3D20320A0A0A64656620746573745F6F626A6563745F776974685F6E65737465645F63616C6C7328293A0A20202020617373657274206170706C7928446F75626C657228292C20323129203D3D2034320A0A0A64656620746573745F6563686F28293A0A2020202041203D206E702E6172616E676528362C2064747970653D6E702E666C6F61743332292E7265736861706528322C2033292E540A2020202042203D206563686F2841290A202020206173736572742028422E64747970652C20422E666C6167732E665F636F6E746967756F757329203D3D2028412E64747970652C2054727565290A20202020617373657274206E702E616C6C636C6F736528412C2042290A2020202061737365727420616C6C286D6170286C616D6264612076616C75653A206563686F2876616C756529203D3D2076616C75652C205B28312C205B322E352C204E6F6E655D292C207B2261223A20622262227D2C20322A2A38305D29290A0A0A64656620746573745F617267756D656E745F69735F6B65707428293A0A2020202041203D206E702E6F6E65732832290A202020206563686F2841290A2020202061737365727420412E746F6C6973742829203D3D205B312C20315D0A0A0A636C617373205465737454616C6C793A0A2020202064656620746573745F616464735F75702873656C662C2073656E74656E6365293A0A202020202020202074616C6C79203D2054616C6C7928290A202020202020202074616C6C792E6164642873656E74656E6365290A202020202020202074616C6C792E6164642822626522290A20202020202020206173736572742074616C6C792E746F74616C203D3D20350A','FOLDER',1);
CREATE TABLE "credentials" (
	id INTEGER NOT NULL, 
	account_id INTEGER NOT NULL, 
	purpose VARCHAR(16) NOT NULL, 
	digest VARCHAR(64) NOT NULL, 
	label VARCHAR(200) NOT NULL, 
	created_at DATETIME NOT NULL, 
	expires_at DATETIME, 
	issued_by INTEGER, 
	issued_in INTEGER, 
	CONSTRAINT pk_credentials PRIMARY KEY (id), 
	CONSTRAINT uq_credentials_digest UNIQUE (digest), 
	CONSTRAINT fk_credentials_account_id FOREIGN KEY(account_id) REFERENCES accounts (id)
);
INSERT INTO "credentials" VALUES(1,1,'SIGN_IN','64f7723d1da4e82d8833e73ad8ef38cb29f155d67d761be982e43eaa512f048b','','2026-12-31 18:51:03.742091','2027-01-01 18:51:03.741551',NULL,NULL);
INSERT INTO "credentials" VALUES(2,2,'API','5c4696c6225ad49967f9d846400dc5128da94073a3b2dffbcc6991c45e899b94','','2026-12-31 18:51:04.317083',NULL,NULL,NULL);
INSERT INTO "credentials" VALUES(3,3,'API','ff8c617642f615117cd6f4add0abace263d83756916380c9eb1ceb04163c53a8','','2026-12-31 18:51:04.343740',NULL,NULL,NULL);
INSERT INTO "credentials" VALUES(4,4,'API','c42737403aab67ce3a83254cb464f545b191ade4aebcec60eab29dbd243fc84e','','2026-12-31 18:51:05.768113',NULL,NULL,NULL);
INSERT INTO "credentials" VALUES(5,5,'API','2fc4ade83a6426c24b169ecd16284333eb6ae05e0533d89a170b8cac20060439','','2026-12-31 18:51:05.797169',NULL,NULL,NULL);
CREATE TABLE data_pieces (
	digest VARCHAR(64) NOT NULL, 
	position INTEGER NOT NULL, 
	content BLOB NOT NULL, 
	CONSTRAINT pk_data_pieces PRIMARY KEY (digest, position)
);
INSERT INTO "data_pieces" VALUES('52186c933993da4082b3cdc7c40bb4bf735b391ff54a2ef78c037dda6c38a680',0,X'312C320A');
CREATE TABLE dbos_migrations (version INTEGER NOT NULL PRIMARY KEY);
INSERT INTO "dbos_migrations" VALUES(142);
CREATE TABLE deliveries (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	user_id INTEGER NOT NULL, 
	message VARCHAR(16) NOT NULL, 
	subject VARCHAR(100) NOT NULL, 
	posted_at DATETIME NOT NULL, 
	posts INTEGER NOT NULL, 
	state VARCHAR(16) NOT NULL, 
	due_at DATETIME, 
	tries INTEGER NOT NULL, 
	problem TEXT NOT NULL, 
	courier VARCHAR(40) NOT NULL, 
	claimed_until DATETIME, 
	sent_at DATETIME, 
	receipt TEXT NOT NULL, 
	is_in_doubt BOOLEAN NOT NULL, 
	course_id INTEGER NOT NULL, 
	CONSTRAINT fk_deliveries_course_id FOREIGN KEY(course_id) REFERENCES offerings (id), 
	CONSTRAINT fk_deliveries_user_id FOREIGN KEY(user_id) REFERENCES users (id), 
	CONSTRAINT uq_deliveries_user_id_message_subject UNIQUE (user_id, message, subject)
);
INSERT INTO "deliveries" VALUES(1,2,'GRADE','words','2026-12-31 18:51:06.087064',1,'FAILED',NULL,0,'Close.','',NULL,NULL,'',0,1);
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
INSERT INTO "follow_ups" VALUES('1e4dc8107c68d075','LINE','2026-12-31 18:51:04.694495',NULL,4,'vm-5085e6a7',1,NULL);
INSERT INTO "follow_ups" VALUES('1e4dc8107c68d075','MUTANT','2026-12-31 18:51:04.694495',NULL,3,'',0,NULL);
CREATE TABLE grade_columns (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	link_id INTEGER NOT NULL, 
	module VARCHAR(100) NOT NULL, 
	url TEXT NOT NULL, 
	label VARCHAR(200) NOT NULL, 
	sending VARCHAR(16) NOT NULL, 
	course_id INTEGER NOT NULL, 
	CONSTRAINT fk_grade_columns_course_id FOREIGN KEY(course_id) REFERENCES offerings (id), 
	CONSTRAINT fk_grade_columns_link_id FOREIGN KEY(link_id) REFERENCES course_links (id)
);
INSERT INTO "grade_columns" VALUES(1,1,'words','https://lms.invalid/1','Close.','SHOWN',1);
CREATE TABLE handshakes (
	digest VARCHAR(64) NOT NULL, 
	kind VARCHAR(30) NOT NULL, 
	facts JSON NOT NULL, 
	address VARCHAR(100) NOT NULL, 
	expires_at DATETIME NOT NULL, 
	CONSTRAINT pk_handshakes PRIMARY KEY (digest)
);
INSERT INTO "handshakes" VALUES('5b87ab663e6ae37c3c44e9b2380a7bfc0b0473adebbc7391c085d8b9c7de9fdd','kept','{}','','2026-12-31 19:06:06.091528');
CREATE TABLE heartbeats (
	name VARCHAR(100) NOT NULL, 
	runtime VARCHAR(20) NOT NULL, 
	slots INTEGER NOT NULL, 
	alive_until DATETIME NOT NULL, 
	CONSTRAINT pk_heartbeats PRIMARY KEY (name)
);
INSERT INTO "heartbeats" VALUES('vm-5085e6a7','bubblewrap',2,'2026-12-31 18:51:15.000000');
CREATE TABLE identities (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	account_id INTEGER NOT NULL, 
	issuer VARCHAR(800) NOT NULL, 
	subject VARCHAR(255) NOT NULL, 
	proven_email VARCHAR(254) NOT NULL, 
	issued_by INTEGER, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT fk_identities_account_id FOREIGN KEY(account_id) REFERENCES accounts (id), 
	CONSTRAINT uq_identities_issuer_subject UNIQUE (issuer, subject)
);
INSERT INTO "identities" VALUES(1,2,'lti https://lms.invalid 1','1','',NULL,'2026-12-31 18:51:06.087983');
CREATE TABLE known_solutions (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	module VARCHAR(100) NOT NULL, 
	name VARCHAR(200) NOT NULL, 
	added_at DATETIME NOT NULL, 
	document TEXT NOT NULL, 
	course_id INTEGER NOT NULL, 
	CONSTRAINT fk_known_solutions_course_id FOREIGN KEY(course_id) REFERENCES offerings (id)
);
INSERT INTO "known_solutions" VALUES(1,'base','Close.','2026-12-31 18:51:06.040248','{"files":{"base.py":"# Close.\ndef split(text):\n    words, start, depth = [], None, 0\n    for place, letter in enumerate(text + \" \"):\n        depth += (letter == \"(\") - (letter == \")\")\n        if letter in \" \\t\\n\" and depth <= 0:\n            if start is not None:\n                words.append(text[start:place])\n            start = None\n        elif start is None:\n            start = place\n    return words\n"},"problem":""}',1);
CREATE TABLE linked_members (
	link_id INTEGER NOT NULL, 
	subject VARCHAR(255) NOT NULL, 
	user_id INTEGER NOT NULL, 
	role VARCHAR(16) NOT NULL, 
	CONSTRAINT pk_linked_members PRIMARY KEY (link_id, subject), 
	CONSTRAINT fk_linked_members_link_id FOREIGN KEY(link_id) REFERENCES course_links (id), 
	CONSTRAINT fk_linked_members_user_id FOREIGN KEY(user_id) REFERENCES users (id)
);
INSERT INTO "linked_members" VALUES(1,'1',2,'STUDENT');
CREATE TABLE "log" (
	id INTEGER NOT NULL, 
	at DATETIME NOT NULL, 
	actor_id INTEGER NOT NULL, 
	action TEXT NOT NULL, 
	course_id INTEGER NOT NULL, 
	CONSTRAINT pk_log PRIMARY KEY (id), 
	CONSTRAINT fk_log_actor_id FOREIGN KEY(actor_id) REFERENCES users (id), 
	CONSTRAINT fk_log_course_id FOREIGN KEY(course_id) REFERENCES offerings (id)
);
INSERT INTO "log" VALUES(1,'2026-12-31 18:51:04.377004',3,'set the policy of words: due at 2099-01-01 12:00, max attempts 9',1);
INSERT INTO "log" VALUES(2,'2026-12-31 18:51:04.915666',3,'adjusted words for student-76c413dd@example.edu: override 80%, extension of 0 days. Shown in person.',1);
INSERT INTO "log" VALUES(3,'2026-12-31 18:51:04.942691',3,'commented on submission 1e4dc8107c68d075 of student-76c413dd@example.edu',1);
INSERT INTO "log" VALUES(4,'2026-12-31 18:51:04.951575',3,'started regrade 1 of base for all',1);
INSERT INTO "log" VALUES(5,'2026-12-31 18:51:04.970128',3,'started an audit of base',1);
INSERT INTO "log" VALUES(6,'2026-12-31 18:51:05.738610',3,'named a mistake in words: "No echo". Hint: Give it back.',1);
INSERT INTO "log" VALUES(7,'2026-12-31 18:51:05.806637',3,'set the policy of base: team size 3',1);
INSERT INTO "log" VALUES(8,'2026-12-31 18:51:05.819115',3,'made a team for base: student-27986e0e@example.edu, student-76c413dd@example.edu',1);
INSERT INTO "log" VALUES(9,'2026-12-31 18:51:05.850010',3,'set the rubric of base: added "Close." (+5%)',1);
INSERT INTO "log" VALUES(10,'2026-12-31 18:51:05.872123',3,'shared out the marking of base evenly among instructor-bad3d57a@example.edu',1);
INSERT INTO "log" VALUES(11,'2026-12-31 18:51:05.982594',3,'marked submission bae412e65576a0ea of student-76c413dd@example.edu in base: "Close." (+5%)',1);
INSERT INTO "log" VALUES(12,'2026-12-31 18:51:05.993174',3,'commented on submission bae412e65576a0ea of student-76c413dd@example.edu',1);
INSERT INTO "log" VALUES(13,'2026-12-31 18:51:06.001213',3,'published the marks of base',1);
INSERT INTO "log" VALUES(14,'2026-12-31 18:51:06.028632',3,'exported grades for Canvas''s columns: base as HW1 (55012)',1);
CREATE TABLE markings (
	submission_id VARCHAR(32) NOT NULL, 
	module VARCHAR(100) NOT NULL, 
	items JSON NOT NULL, 
	marker_id INTEGER NOT NULL, 
	saved_at DATETIME NOT NULL, 
	version INTEGER NOT NULL, 
	is_finished BOOLEAN NOT NULL, 
	amended_by INTEGER, 
	announced_at DATETIME, 
	course_id INTEGER NOT NULL, 
	CONSTRAINT pk_markings PRIMARY KEY (submission_id), 
	CONSTRAINT fk_markings_submission_id FOREIGN KEY(submission_id) REFERENCES submissions (id), 
	CONSTRAINT fk_markings_course_id FOREIGN KEY(course_id) REFERENCES offerings (id), 
	CONSTRAINT fk_markings_marker_id FOREIGN KEY(marker_id) REFERENCES users (id), 
	CONSTRAINT fk_markings_amended_by FOREIGN KEY(amended_by) REFERENCES users (id)
);
INSERT INTO "markings" VALUES('bae412e65576a0ea','base','["tidy"]',3,'2026-12-31 18:51:05.970690',1,1,NULL,NULL,1);
CREATE TABLE "marks" (
	user_id INTEGER NOT NULL, 
	module VARCHAR(100) NOT NULL, 
	verdict VARCHAR(16) NOT NULL, 
	name VARCHAR(200) NOT NULL, 
	course_id INTEGER NOT NULL, 
	CONSTRAINT pk_marks PRIMARY KEY (user_id, module, verdict, name), 
	CONSTRAINT fk_marks_user_id FOREIGN KEY(user_id) REFERENCES users (id), 
	CONSTRAINT fk_marks_course_id FOREIGN KEY(course_id) REFERENCES offerings (id)
);
INSERT INTO "marks" VALUES(2,'words','failed','test_echo',1);
CREATE TABLE "named_mistakes" (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	module VARCHAR(100) NOT NULL, 
	title TEXT NOT NULL, 
	hint TEXT NOT NULL, 
	course_id INTEGER NOT NULL, 
	CONSTRAINT fk_named_mistakes_course_id FOREIGN KEY(course_id) REFERENCES offerings (id)
);
INSERT INTO "named_mistakes" VALUES(1,'words','No echo','Give it back.',1);
CREATE TABLE notifications (
    message_uuid TEXT NOT NULL DEFAULT (hex(randomblob(16))) PRIMARY KEY,
    destination_uuid TEXT NOT NULL,
    topic TEXT,
    message TEXT NOT NULL,
    created_at_epoch_ms INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000), "serialization" TEXT DEFAULT NULL, "consumed" BOOLEAN NOT NULL DEFAULT FALSE, consumed_by_function_id INTEGER,
    FOREIGN KEY (destination_uuid) REFERENCES workflow_status(workflow_uuid) 
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE offerings (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	slug VARCHAR(40) NOT NULL, 
	title VARCHAR(200) NOT NULL, 
	term VARCHAR(200) NOT NULL, 
	timezone VARCHAR(100), 
	late_days INTEGER NOT NULL, 
	own_tests_percent DOUBLE NOT NULL, 
	archived BOOLEAN NOT NULL, 
	CONSTRAINT uq_offerings_slug UNIQUE (slug)
);
INSERT INTO "offerings" VALUES(1,'main','','',NULL,0,20.0,0);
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
CREATE TABLE owners (
	user_id INTEGER NOT NULL, 
	submission_id VARCHAR(32) NOT NULL, 
	CONSTRAINT pk_owners PRIMARY KEY (user_id, submission_id), 
	CONSTRAINT fk_owners_user_id FOREIGN KEY(user_id) REFERENCES users (id), 
	CONSTRAINT fk_owners_submission_id FOREIGN KEY(submission_id) REFERENCES submissions (id)
);
INSERT INTO "owners" VALUES(2,'76c87f84c2f74e4d');
INSERT INTO "owners" VALUES(2,'bae412e65576a0ea');
INSERT INTO "owners" VALUES(2,'1e4dc8107c68d075');
INSERT INTO "owners" VALUES(2,'beb7b0870da482b1');
INSERT INTO "owners" VALUES(4,'beb7b0870da482b1');
CREATE TABLE platforms (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	name VARCHAR(100) NOT NULL, 
	issuer VARCHAR(500) NOT NULL, 
	client_id VARCHAR(255) NOT NULL, 
	deployments JSON NOT NULL, 
	auth_url TEXT NOT NULL, 
	token_url TEXT NOT NULL, 
	token_audience TEXT NOT NULL, 
	keys_url TEXT NOT NULL, 
	domains JSON NOT NULL, 
	CONSTRAINT uq_platforms_issuer_client_id UNIQUE (issuer, client_id), 
	CONSTRAINT uq_platforms_name UNIQUE (name)
);
INSERT INTO "platforms" VALUES(1,'Of course 1','https://lms.invalid','1','[]','https://lms.invalid/auth','https://lms.invalid/token','','https://lms.invalid/keys','[]');
CREATE TABLE "policies" (
	module VARCHAR(100) NOT NULL, 
	document TEXT NOT NULL, 
	is_draft BOOLEAN, 
	rubric TEXT DEFAULT '{}' NOT NULL, 
	marks_published_at DATETIME, 
	marks_version INTEGER DEFAULT '0' NOT NULL, 
	course_id INTEGER NOT NULL, 
	CONSTRAINT pk_policies PRIMARY KEY (course_id, module), 
	CONSTRAINT fk_policies_course_id FOREIGN KEY(course_id) REFERENCES offerings (id)
);
INSERT INTO "policies" VALUES('words','{"release_at":null,"due_at":"2099-01-01T12:00:00Z","section_due_at":{},"grace_minutes":0,"late_until":null,"late_percent_per_day":100.0,"late_percent_per_hour":null,"max_late_days":0,"max_attempts":9,"attempts_per_day":null,"counts":"best","assisted_counts":true,"hidden_tests":[],"reveal":"never","show_reference":false,"show_line":true,"points":100.0,"tests_percent":100.0,"own_tests_percent":null,"max_percent":100.0,"team_size":1,"teams_formed_by":"students","anonymous_marking":false,"request_days":7}',NULL,'{}',NULL,0,1);
INSERT INTO "policies" VALUES('base','{"release_at":null,"due_at":null,"section_due_at":{},"grace_minutes":0,"late_until":null,"late_percent_per_day":100.0,"late_percent_per_hour":null,"max_late_days":0,"max_attempts":null,"attempts_per_day":null,"counts":"best","assisted_counts":true,"hidden_tests":[],"reveal":"never","show_reference":false,"show_line":true,"points":100.0,"tests_percent":100.0,"own_tests_percent":null,"max_percent":100.0,"team_size":3,"teams_formed_by":"students","anonymous_marking":false,"request_days":7}',NULL,'{"items":[{"id":"tidy","text":"Close.","percent":5.0}]}','2026-12-31 18:51:05.998105',1,1);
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
INSERT INTO "queues" VALUES('D433C95F3522772C6D81DD46B0CB21DC','grading',NULL,2,NULL,NULL,1,0,0.15,1798743061000,1798743061748,'grader',NULL,NULL,NULL,NULL);
CREATE TABLE regrade_effects (
	regrade_id INTEGER NOT NULL, 
	user_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	submission_id VARCHAR(32) NOT NULL, 
	old_status VARCHAR(16), 
	new_status VARCHAR(16), 
	old_score DOUBLE, 
	new_score DOUBLE, 
	old_grade DOUBLE, 
	new_grade DOUBLE, 
	CONSTRAINT pk_regrade_effects PRIMARY KEY (regrade_id, user_id, position), 
	CONSTRAINT fk_regrade_effects_regrade_id FOREIGN KEY(regrade_id) REFERENCES regrades (id), 
	CONSTRAINT fk_regrade_effects_user_id FOREIGN KEY(user_id) REFERENCES users (id), 
	CONSTRAINT fk_regrade_effects_submission_id FOREIGN KEY(submission_id) REFERENCES submissions (id)
);
INSERT INTO "regrade_effects" VALUES(1,2,0,'bae412e65576a0ea','PASS','PASS',0.5,1.0,1.0,1.0);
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
INSERT INTO "regrade_items" VALUES(1,0,'bae412e65576a0ea',1,1,0.5,1.0,1.0,1.0);
CREATE TABLE "regrades" (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	module VARCHAR(100) NOT NULL, 
	started_at DATETIME NOT NULL, 
	total INTEGER NOT NULL, 
	done INTEGER NOT NULL, 
	errors INTEGER NOT NULL, 
	cancelled BOOLEAN NOT NULL, 
	course_id INTEGER NOT NULL, 
	CONSTRAINT fk_regrades_course_id FOREIGN KEY(course_id) REFERENCES offerings (id)
);
INSERT INTO "regrades" VALUES(1,'base','2026-12-31 18:51:04.947860',1,1,0,0,1);
CREATE TABLE results (
	id INTEGER NOT NULL, 
	submission_id VARCHAR(32) NOT NULL, 
	graded_at DATETIME NOT NULL, 
	report TEXT NOT NULL, 
	CONSTRAINT pk_results PRIMARY KEY (id), 
	CONSTRAINT fk_results_submission_id FOREIGN KEY(submission_id) REFERENCES submissions (id)
);
INSERT INTO "results" VALUES(1,'76c87f84c2f74e4d','2026-12-31 18:51:04.626329','{"schema":1,"module":"words","status":"BLOCKED","score":0.5,"assisted":false,"seed":1360292328,"runtime":"bubblewrap","course_version":"84322d61","message":"","file":null,"line":null,"cell":null,"blocked_on":[{"module":"base","reason":"missing"}],"dependencies":[{"module":"base","file":"base.py","source":"none","detail":"","closed":false}],"violations":[],"findings":[{"message":"This module also asks for your tests: send test_words.py.","description":"","function":"","calls":[],"uses":[],"raised":"","slip":"","code":"","expected":"","actual":"","diff":"","traceback":"","printed":"","file":null,"line":null,"cell":null,"locations":[],"matrices":[],"tables":[],"symptoms":[],"title":"Your tests do not meet the bar","hint":"","mutant":null,"tests":[]}],"tests":[{"message":"It needs toy.base, which is not there.","description":"","function":"","calls":[],"uses":[],"raised":"","slip":"","code":"","expected":"","actual":"","diff":"","traceback":"","printed":"","file":null,"line":null,"cell":null,"locations":[],"matrices":[],"tables":[],"symptoms":[],"name":"test_count","kinds":[],"verdict":"blocked","seconds":0.0011,"points":4.0,"extended":false,"cases":[{"name":"test_count[-0]","verdict":"blocked"}],"notes":[],"shared":false,"partial_points":0.0,"visibility":"visible","informs":false},{"message":"","description":"","function":"","calls":[],"uses":[],"raised":"","slip":"","code":"","expected":"","actual":"","diff":"","traceback":"","printed":"","file":null,"line":null,"cell":null,"locations":[],"matrices":[],"tables":[],"symptoms":[],"name":"test_refusal","kinds":[],"verdict":"passed","seconds":0.0013,"points":1,"extended":false,"cases":[{"name":"test_refusal","verdict":"passed"}],"notes":[],"shared":false,"partial_points":0,"visibility":"visible","informs":false},{"message":"","description":"","function":"","calls":[],"uses":[],"raised":"","slip":"","code":"","expected":"","actual":"","diff":"","traceback":"","printed":"","file":null,"line":null,"cell":null,"locations":[],"matrices":[],"tables":[],"symptoms":[],"name":"test_callback","kinds":[],"verdict":"passed","seconds":0.0014,"points":1,"extended":false,"cases":[{"name":"test_callback","verdict":"passed"}],"notes":[],"shared":false,"partial_points":0,"visibility":"visible","informs":false},{"message":"","description":"","function":"","calls":[],"uses":[],"raised":"","slip":"","code":"","expected":"","actual":"","diff":"","traceback":"","printed":"","file":null,"line":null,"cell":null,"locations":[],"matrices":[],"tables":[],"symptoms":[],"name":"test_object_with_nested_calls","kinds":[],"verdict":"passed","seconds":0.0024,"points":1,"extended":false,"cases":[{"name":"test_object_with_nested_calls","verdict":"passed"}],"notes":[],"shared":false,"partial_points":0,"visibility":"visible","informs":false},{"message":"","description":"","function":"","calls":[],"uses":[],"raised":"","slip":"","code":"","expected":"","actual":"","diff":"","traceback":"","printed":"","file":null,"line":null,"cell":null,"locations":[],"matrices":[],"tables":[],"symptoms":[],"name":"test_echo","kinds":[],"verdict":"passed","seconds":0.0015,"points":1,"extended":false,"cases":[{"name":"test_echo","verdict":"passed"}],"notes":[],"shared":false,"partial_points":0,"visibility":"visible","informs":false},{"message":"","description":"","function":"","calls":[],"uses":[],"raised":"","slip":"","code":"","expected":"","actual":"","diff":"","traceback":"","printed":"","file":null,"line":null,"cell":null,"locations":[],"matrices":[],"tables":[],"symptoms":[],"name":"test_argument_is_kept","kinds":[],"verdict":"passed","seconds":0.0005,"points":1,"extended":false,"cases":[{"name":"test_argument_is_kept","verdict":"passed"}],"notes":[],"shared":false,"partial_points":0,"visibility":"visible","informs":false},{"message":"It needs toy.base, which is not there.","description":"","function":"","calls":[],"uses":[],"raised":"","slip":"","code":"","expected":"","actual":"","diff":"","traceback":"","printed":"","file":null,"line":null,"cell":null,"locations":[],"matrices":[],"tables":[],"symptoms":[],"name":"TestTally::test_adds_up","kinds":[],"verdict":"blocked","seconds":0.0006,"points":1,"extended":false,"cases":[{"name":"test_adds_up","verdict":"blocked"}],"notes":[],"shared":false,"partial_points":0.0,"visibility":"visible","informs":false}],"skipped":[],"mutants":[{"id":"m1","verdict":"unknown","title":"An empty text has a word","hint":"Count what is there.","passes":[]},{"id":"m2","verdict":"clear","title":"Other types are not refused","hint":"Raise TypeError.","passes":[]}],"mutation":null,"notes":[],"printed_at_import":"","figures":[],"line_to_look_at":null,"hidden_tests":0}');
INSERT INTO "results" VALUES(2,'bae412e65576a0ea','2026-12-31 18:51:04.677746','{"schema":1,"module":"base","status":"PASS","score":1.0,"assisted":false,"seed":1519653290,"runtime":"bubblewrap","course_version":"84322d61","message":"","file":null,"line":null,"cell":null,"blocked_on":[],"dependencies":[],"violations":[],"findings":[],"tests":[{"message":"","description":"","function":"","calls":[],"uses":[],"raised":"","slip":"","code":"","expected":"","actual":"","diff":"","traceback":"","printed":"","file":null,"line":null,"cell":null,"locations":[],"matrices":[],"tables":[],"symptoms":[],"name":"test_split","kinds":[],"verdict":"passed","seconds":0.0009,"points":1,"extended":false,"cases":[{"name":"test_split","verdict":"passed"}],"notes":[],"shared":false,"partial_points":0,"visibility":"visible","informs":false}],"skipped":[],"mutants":[],"mutation":null,"notes":[],"printed_at_import":"","figures":[],"line_to_look_at":null,"hidden_tests":0}');
INSERT INTO "results" VALUES(3,'1e4dc8107c68d075','2026-12-31 18:51:04.780433','{"schema":1,"module":"words","status":"FAIL","score":0.9,"assisted":false,"seed":1043385553,"runtime":"bubblewrap","course_version":"84322d61","message":"","file":null,"line":null,"cell":null,"blocked_on":[],"dependencies":[{"module":"base","file":"base.py","source":"stored","detail":"bae412e65576a0ea","closed":false}],"violations":[],"findings":[{"message":"AttributeError: ''NoneType'' object has no attribute ''dtype''","description":"","function":"echo","calls":["echo"],"uses":[],"raised":"","slip":"nothing","code":"import numpy as np\nfrom toy.words import echo\n\nA = np.array([[0.0, 3.0], [1.0, 4.0], [2.0, 5.0]], dtype=''float32'')\necho(A)","expected":"","actual":"None","diff":"","traceback":"","printed":"","file":null,"line":null,"cell":null,"locations":[],"matrices":[],"tables":[],"symptoms":[],"title":"echo returns nothing","hint":"A function gives None unless it reaches a return with a value. Follow this call line by line. Methods such as list.sort and list.append give None too.","mutant":null,"tests":["test_echo"]},{"message":"This module also asks for your tests: send test_words.py.","description":"","function":"","calls":[],"uses":[],"raised":"","slip":"","code":"","expected":"","actual":"","diff":"","traceback":"","printed":"","file":null,"line":null,"cell":null,"locations":[],"matrices":[],"tables":[],"symptoms":[],"title":"Your tests do not meet the bar","hint":"","mutant":null,"tests":[]}],"tests":[{"message":"","description":"","function":"","calls":[],"uses":[],"raised":"","slip":"","code":"","expected":"","actual":"","diff":"","traceback":"","printed":"","file":null,"line":null,"cell":null,"locations":[],"matrices":[],"tables":[],"symptoms":[],"name":"test_count","kinds":[],"verdict":"passed","seconds":0.002,"points":4.0,"extended":false,"cases":[{"name":"test_count[-0]","verdict":"passed"},{"name":"test_count[one-1]","verdict":"passed"},{"name":"test_count[a b-2]","verdict":"passed"}],"notes":[],"shared":false,"partial_points":0,"visibility":"visible","informs":false},{"message":"","description":"","function":"","calls":[],"uses":[],"raised":"","slip":"","code":"","expected":"","actual":"","diff":"","traceback":"","printed":"","file":null,"line":null,"cell":null,"locations":[],"matrices":[],"tables":[],"symptoms":[],"name":"test_refusal","kinds":[],"verdict":"passed","seconds":0.0007,"points":1,"extended":false,"cases":[{"name":"test_refusal","verdict":"passed"}],"notes":[],"shared":false,"partial_points":0,"visibility":"visible","informs":false},{"message":"","description":"","function":"","calls":[],"uses":[],"raised":"","slip":"","code":"","expected":"","actual":"","diff":"","traceback":"","printed":"","file":null,"line":null,"cell":null,"locations":[],"matrices":[],"tables":[],"symptoms":[],"name":"test_callback","kinds":[],"verdict":"passed","seconds":0.0014,"points":1,"extended":false,"cases":[{"name":"test_callback","verdict":"passed"}],"notes":[],"shared":false,"partial_points":0,"visibility":"visible","informs":false},{"message":"","description":"","function":"","calls":[],"uses":[],"raised":"","slip":"","code":"","expected":"","actual":"","diff":"","traceback":"","printed":"","file":null,"line":null,"cell":null,"locations":[],"matrices":[],"tables":[],"symptoms":[],"name":"test_object_with_nested_calls","kinds":[],"verdict":"passed","seconds":0.0046,"points":1,"extended":false,"cases":[{"name":"test_object_with_nested_calls","verdict":"passed"}],"notes":[],"shared":false,"partial_points":0,"visibility":"visible","informs":false},{"message":"AttributeError: ''NoneType'' object has no attribute ''dtype''","description":"","function":"echo","calls":["echo"],"uses":[],"raised":"","slip":"nothing","code":"import numpy as np\nfrom toy.words import echo\n\nA = np.array([[0.0, 3.0], [1.0, 4.0], [2.0, 5.0]], dtype=''float32'')\necho(A)","expected":"","actual":"None","diff":"","traceback":"","printed":"","file":null,"line":null,"cell":null,"locations":[],"matrices":[],"tables":[],"symptoms":[],"name":"test_echo","kinds":[],"verdict":"failed","seconds":0.0019,"points":1,"extended":false,"cases":[{"name":"test_echo","verdict":"failed"}],"notes":[],"shared":false,"partial_points":0,"visibility":"visible","informs":false},{"message":"","description":"","function":"","calls":[],"uses":[],"raised":"","slip":"","code":"","expected":"","actual":"","diff":"","traceback":"","printed":"","file":null,"line":null,"cell":null,"locations":[],"matrices":[],"tables":[],"symptoms":[],"name":"test_argument_is_kept","kinds":[],"verdict":"passed","seconds":0.0006,"points":1,"extended":false,"cases":[{"name":"test_argument_is_kept","verdict":"passed"}],"notes":[],"shared":false,"partial_points":0,"visibility":"visible","informs":false},{"message":"","description":"","function":"","calls":[],"uses":[],"raised":"","slip":"","code":"","expected":"","actual":"","diff":"","traceback":"","printed":"","file":null,"line":null,"cell":null,"locations":[],"matrices":[],"tables":[],"symptoms":[],"name":"TestTally::test_adds_up","kinds":[],"verdict":"passed","seconds":0.0012,"points":1,"extended":false,"cases":[{"name":"test_adds_up","verdict":"passed"}],"notes":[],"shared":false,"partial_points":0,"visibility":"visible","informs":false}],"skipped":[],"mutants":[{"id":"m1","verdict":"clear","title":"An empty text has a word","hint":"Count what is there.","passes":[]},{"id":"m2","verdict":"clear","title":"Other types are not refused","hint":"Raise TypeError.","passes":[]}],"mutation":null,"notes":[],"printed_at_import":"","figures":[],"line_to_look_at":null,"hidden_tests":0}');
INSERT INTO "results" VALUES(4,'bae412e65576a0ea','2026-12-31 18:51:05.004629','{"schema":1,"module":"base","status":"PASS","score":1.0,"assisted":false,"seed":1519653290,"runtime":"bubblewrap","course_version":"84322d61","message":"","file":null,"line":null,"cell":null,"blocked_on":[],"dependencies":[],"violations":[],"findings":[],"tests":[{"message":"","description":"","function":"","calls":[],"uses":[],"raised":"","slip":"","code":"","expected":"","actual":"","diff":"","traceback":"","printed":"","file":null,"line":null,"cell":null,"locations":[],"matrices":[],"tables":[],"symptoms":[],"name":"test_split","kinds":[],"verdict":"passed","seconds":0.0004,"points":1,"extended":false,"cases":[{"name":"test_split","verdict":"passed"}],"notes":[],"shared":false,"partial_points":0,"visibility":"visible","informs":false}],"skipped":[],"mutants":[],"mutation":null,"notes":[],"printed_at_import":"","figures":[],"line_to_look_at":null,"hidden_tests":0}');
CREATE TABLE shares (
	user_id INTEGER NOT NULL, 
	module VARCHAR(100) NOT NULL, 
	marker_id INTEGER, 
	claimed_by INTEGER, 
	claimed_until DATETIME, 
	course_id INTEGER NOT NULL, 
	CONSTRAINT pk_shares PRIMARY KEY (user_id, module), 
	CONSTRAINT fk_shares_course_id FOREIGN KEY(course_id) REFERENCES offerings (id), 
	CONSTRAINT fk_shares_user_id FOREIGN KEY(user_id) REFERENCES users (id), 
	CONSTRAINT fk_shares_marker_id FOREIGN KEY(marker_id) REFERENCES users (id), 
	CONSTRAINT fk_shares_claimed_by FOREIGN KEY(claimed_by) REFERENCES users (id)
);
INSERT INTO "shares" VALUES(2,'base',3,NULL,NULL,1);
CREATE TABLE sign_in_attempts (
	id INTEGER NOT NULL, 
	email VARCHAR(254) NOT NULL, 
	address VARCHAR(100) NOT NULL, 
	at DATETIME NOT NULL, 
	CONSTRAINT pk_sign_in_attempts PRIMARY KEY (id)
);
INSERT INTO "sign_in_attempts" VALUES(1,'student-76c413dd@example.edu','owner ','2026-12-31 18:51:04.980770');
CREATE TABLE "signatures" (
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
	course_id INTEGER NOT NULL, 
	CONSTRAINT pk_signatures PRIMARY KEY (submission_id), 
	CONSTRAINT fk_signatures_submission_id FOREIGN KEY(submission_id) REFERENCES submissions (id), 
	CONSTRAINT fk_signatures_user_id FOREIGN KEY(user_id) REFERENCES users (id), 
	CONSTRAINT fk_signatures_course_id FOREIGN KEY(course_id) REFERENCES offerings (id)
);
INSERT INTO "signatures" VALUES('bae412e65576a0ea',2,'base','c5263012e94c05cc7d5b533644deb513','',0,0,'{}','[]','',1);
INSERT INTO "signatures" VALUES('1e4dc8107c68d075',2,'words','ad655a0b8cfe71dd6752223696726599','801a7828feac0748c638dd8773c5b48c',0,0,'{"test_echo":"bcb10aab8b57d42791f1cbd81c60e41e"}','[{"message":"AttributeError: ''NoneType'' object has no attribute ''dtype''","description":"","function":"echo","calls":["echo"],"uses":[],"raised":"","slip":"nothing","code":"import numpy as np\nfrom toy.words import echo\n\nA = np.array([[0.0, 3.0], [1.0, 4.0], [2.0, 5.0]], dtype=''float32'')\necho(A)","expected":"","actual":"None","diff":"","traceback":"","printed":"","file":null,"line":null,"cell":null,"locations":[],"matrices":[],"tables":[],"symptoms":[],"name":"test_echo","kinds":[],"verdict":"failed","seconds":0.0019,"points":1,"extended":false,"cases":[{"name":"test_echo","verdict":"failed"}],"notes":[],"shared":false,"partial_points":0,"visibility":"visible","informs":false}]','',1);
CREATE TABLE signing_keys (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	public TEXT NOT NULL, 
	secret TEXT NOT NULL
);
INSERT INTO "signing_keys" VALUES(1,'-----BEGIN PUBLIC KEY-----
MIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8AMIIBCgKCAQEAnqINyRsbmwk9iFqyofwU
5yH5o4BnOoH8YFpWPTEG5oIJsMlWpsppiWe9m5/D5I8evRlPColXMr60Ftc2eFOc
y6Ybct9KC+cxzXSSXc1GdEqpGbxG53Hsf5WOPuKTr6NvHxagkk5RYZ10cQoQQcln
iLcmWpSN2l0DLD8TeWNuXro8hHMK6miv4KAJLhp26xTsnHWtWnE2p9lqz/ySVk/8
Y5WgBm35VA2OoaO+i1dXFLivGWPsrnn9577/3dwGl3jqEaTrmiqJgQMByxRaVGoD
/oiEXjc2q1qbJWCSZLjfTEBax/tmjCllelMOtXGmqbUbSdCPc8i1KSK827pHSyra
UQIDAQAB
-----END PUBLIC KEY-----
','No key belongs in a kept database.');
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
INSERT INTO "specimens" VALUES(1,1,'1e4dc8107c68d075',NULL);
CREATE TABLE "standings" (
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
	extended_to DATETIME, 
	extra_attempts INTEGER DEFAULT '0' NOT NULL, 
	late_days INTEGER DEFAULT '0' NOT NULL, 
	adjustment DOUBLE DEFAULT '0' NOT NULL, 
	counted_id VARCHAR(32), 
	marked_id VARCHAR(32), 
	course_id INTEGER NOT NULL, 
	CONSTRAINT pk_standings PRIMARY KEY (user_id, module), 
	CONSTRAINT fk_standings_user_id FOREIGN KEY(user_id) REFERENCES users (id), 
	CONSTRAINT fk_standings_latest_id FOREIGN KEY(latest_id) REFERENCES submissions (id), 
	CONSTRAINT fk_standings_course_id FOREIGN KEY(course_id) REFERENCES offerings (id), 
	CONSTRAINT fk_standings_counted_id FOREIGN KEY(counted_id) REFERENCES submissions (id), 
	CONSTRAINT fk_standings_marked_id FOREIGN KEY(marked_id) REFERENCES submissions (id)
);
INSERT INTO "standings" VALUES(2,'words',0,0.8,'Shown in person.','FAILING','',1,0.8,'1e4dc8107c68d075',NULL,0,0,0.0,'1e4dc8107c68d075',NULL,1);
INSERT INTO "standings" VALUES(2,'base',0,NULL,'','PASSED','',1,1.0,'bae412e65576a0ea',NULL,0,0,0.0,'bae412e65576a0ea','bae412e65576a0ea',1);
CREATE TABLE streams (
    workflow_uuid TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    "offset" INTEGER NOT NULL, function_id INTEGER NOT NULL DEFAULT 0, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, key, "offset"),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid) 
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE "submissions" (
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
	own_tests DOUBLE, 
	graded_by VARCHAR(32), 
	sender_is_erased BOOLEAN DEFAULT 0 NOT NULL, 
	course_id INTEGER NOT NULL, 
	CONSTRAINT pk_submissions PRIMARY KEY (id), 
	CONSTRAINT uq_submissions_user_id_idempotency_key UNIQUE (user_id, idempotency_key), 
	CONSTRAINT fk_submissions_user_id FOREIGN KEY(user_id) REFERENCES users (id), 
	CONSTRAINT fk_submissions_course_id FOREIGN KEY(course_id) REFERENCES offerings (id)
);
INSERT INTO "submissions" VALUES('76c87f84c2f74e4d',2,'words',0,1360292328,NULL,'2026-12-31 18:51:04.387223','DONE',0,1,'BLOCKED',0.5,0,'base',0.0,'84322d611441d3cc36e7cd01537b852a',0,1);
INSERT INTO "submissions" VALUES('bae412e65576a0ea',2,'base',0,1519653290,NULL,'2026-12-31 18:51:04.653967','DONE',0,1,'PASS',1.0,0,'',NULL,'1ad303d0598e19027188bfd06ad7d883',0,1);
INSERT INTO "submissions" VALUES('1e4dc8107c68d075',2,'words',1,1043385553,NULL,'2026-12-31 18:51:04.694495','DONE',0,1,'FAIL',0.9,0,'',0.0,'84322d611441d3cc36e7cd01537b852a',0,1);
INSERT INTO "submissions" VALUES('beb7b0870da482b1',2,'base',0,2130672467,NULL,'2026-12-31 18:51:06.097117','RUNNING',0,1,NULL,NULL,0,'',NULL,NULL,0,1);
CREATE TABLE submitted_files (
	submission_id VARCHAR(32) NOT NULL, 
	position INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	content BLOB NOT NULL, 
	CONSTRAINT pk_submitted_files PRIMARY KEY (submission_id, position), 
	CONSTRAINT fk_submitted_files_submission_id FOREIGN KEY(submission_id) REFERENCES submissions (id)
);
INSERT INTO "submitted_files" VALUES('76c87f84c2f74e4d',0,'words.py',X'66726F6D20746F792E6261736520696D706F72742073706C69740A0A0A64656620636F756E742874657874293A0A202020206966206E6F74206973696E7374616E636528746578742C20737472293A0A2020202020202020726169736520547970654572726F72282274657874206D757374206265206120737472696E6722290A2020202072657475726E206C656E2873706C6974287465787429290A0A0A646566206170706C792866756E6374696F6E2C2076616C7565293A0A2020202072657475726E2066756E6374696F6E2876616C7565290A0A0A646566206563686F2876616C7565293A0A2020202072657475726E2076616C75650A0A0A636C6173732054616C6C793A0A20202020646566205F5F696E69745F5F2873656C66293A0A202020202020202073656C662E746F74616C203D20300A0A20202020646566206164642873656C662C2074657874293A0A202020202020202073656C662E746F74616C202B3D20636F756E742874657874290A');
INSERT INTO "submitted_files" VALUES('bae412e65576a0ea',0,'base.py',X'534543524554203D2022636F757273652073656372657420696E2061207265666572656E6365220A0A0A6465662073706C69742874657874293A0A2020202072657475726E20746578742E73706C697428290A0A0A64656620756E6C697374656428293A0A2020202072657475726E205345435245540A');
INSERT INTO "submitted_files" VALUES('1e4dc8107c68d075',0,'words.py',X'66726F6D20746F792E6261736520696D706F72742073706C69740A0A0A64656620636F756E742874657874293A0A202020206966206E6F74206973696E7374616E636528746578742C20737472293A0A2020202020202020726169736520547970654572726F72282274657874206D757374206265206120737472696E6722290A2020202072657475726E206C656E2873706C6974287465787429290A0A0A646566206170706C792866756E6374696F6E2C2076616C7565293A0A2020202072657475726E2066756E6374696F6E2876616C7565290A0A0A646566206563686F2876616C7565293A0A2020202072657475726E2076616C75650A0A0A636C6173732054616C6C793A0A20202020646566205F5F696E69745F5F2873656C66293A0A202020202020202073656C662E746F74616C203D20300A0A20202020646566206164642873656C662C2074657874293A0A202020202020202073656C662E746F74616C202B3D20636F756E742874657874290A646566206563686F2876616C7565293A207061737320202320C3A90D0A');
INSERT INTO "submitted_files" VALUES('beb7b0870da482b1',0,'base.py',X'534543524554203D2022636F757273652073656372657420696E2061207265666572656E6365220A0A0A6465662073706C69742874657874293A0A2020202072657475726E20746578742E73706C697428290A0A0A64656620756E6C697374656428293A0A2020202072657475726E205345435245540A696D706F72742074696D653B2074696D652E736C656570283129');
CREATE TABLE team_invitations (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	module VARCHAR(100) NOT NULL, 
	sender_id INTEGER NOT NULL, 
	invitee_id INTEGER NOT NULL, 
	course_id INTEGER NOT NULL, 
	CONSTRAINT uq_team_invitations_sender_id_module_invitee_id UNIQUE (sender_id, module, invitee_id), 
	CONSTRAINT fk_team_invitations_sender_id FOREIGN KEY(sender_id) REFERENCES users (id), 
	CONSTRAINT fk_team_invitations_invitee_id FOREIGN KEY(invitee_id) REFERENCES users (id), 
	CONSTRAINT fk_team_invitations_course_id FOREIGN KEY(course_id) REFERENCES offerings (id)
);
INSERT INTO "team_invitations" VALUES(1,'base',2,5,1);
CREATE TABLE team_members (
	user_id INTEGER NOT NULL, 
	module VARCHAR(100) NOT NULL, 
	team_id INTEGER NOT NULL, 
	course_id INTEGER NOT NULL, 
	CONSTRAINT pk_team_members PRIMARY KEY (user_id, module), 
	CONSTRAINT fk_team_members_user_id FOREIGN KEY(user_id) REFERENCES users (id), 
	CONSTRAINT fk_team_members_team_id FOREIGN KEY(team_id) REFERENCES teams (id), 
	CONSTRAINT fk_team_members_course_id FOREIGN KEY(course_id) REFERENCES offerings (id)
);
INSERT INTO "team_members" VALUES(2,'base',1,1);
INSERT INTO "team_members" VALUES(4,'base',1,1);
CREATE TABLE teams (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	module VARCHAR(100) NOT NULL, 
	name VARCHAR(200) NOT NULL, 
	course_id INTEGER NOT NULL, 
	CONSTRAINT fk_teams_course_id FOREIGN KEY(course_id) REFERENCES offerings (id)
);
INSERT INTO "teams" VALUES(1,'base','Close.',1);
CREATE TABLE unread_comments (
	user_id INTEGER NOT NULL, 
	comment_id INTEGER NOT NULL, 
	CONSTRAINT pk_unread_comments PRIMARY KEY (user_id, comment_id), 
	CONSTRAINT fk_unread_comments_user_id FOREIGN KEY(user_id) REFERENCES users (id), 
	CONSTRAINT fk_unread_comments_comment_id FOREIGN KEY(comment_id) REFERENCES comments (id)
);
INSERT INTO "unread_comments" VALUES(2,1);
INSERT INTO "unread_comments" VALUES(2,2);
INSERT INTO "unread_comments" VALUES(1,3);
INSERT INTO "unread_comments" VALUES(3,3);
CREATE TABLE unread_marks (
	user_id INTEGER NOT NULL, 
	submission_id VARCHAR(32) NOT NULL, 
	at DATETIME NOT NULL, 
	CONSTRAINT pk_unread_marks PRIMARY KEY (user_id, submission_id), 
	CONSTRAINT fk_unread_marks_user_id FOREIGN KEY(user_id) REFERENCES users (id), 
	CONSTRAINT fk_unread_marks_submission_id FOREIGN KEY(submission_id) REFERENCES submissions (id)
);
INSERT INTO "unread_marks" VALUES(2,'bae412e65576a0ea','2026-12-31 18:51:06.000185');
CREATE TABLE "users" (
	id INTEGER NOT NULL, 
	email VARCHAR(254) NOT NULL, 
	role VARCHAR(16) NOT NULL, 
	name VARCHAR(200) NOT NULL, 
	section VARCHAR(200) NOT NULL, 
	student_id VARCHAR(200) NOT NULL, 
	canvas_id VARCHAR(200) NOT NULL, 
	login VARCHAR(254) NOT NULL, 
	created_at DATETIME NOT NULL, 
	account_id INTEGER, 
	awaits_link BOOLEAN DEFAULT 0 NOT NULL, 
	extra_hours INTEGER DEFAULT '0' NOT NULL, 
	extra_attempts INTEGER DEFAULT '0' NOT NULL, 
	extra_late_days INTEGER DEFAULT '0' NOT NULL, 
	course_id INTEGER NOT NULL, 
	CONSTRAINT pk_users PRIMARY KEY (id), 
	CONSTRAINT uq_users_course_id_email UNIQUE (course_id, email), 
	CONSTRAINT fk_users_course_id FOREIGN KEY(course_id) REFERENCES offerings (id), 
	CONSTRAINT fk_users_account_id FOREIGN KEY(account_id) REFERENCES accounts (id)
);
INSERT INTO "users" VALUES(1,'instructor@localhost','INSTRUCTOR','','','','','','2026-12-31 18:51:03.737739',1,0,0,0,0,1);
INSERT INTO "users" VALUES(2,'student-76c413dd@example.edu','STUDENT','Zoë Null','','007','','','2026-12-31 18:51:04.295402',2,0,0,0,0,1);
INSERT INTO "users" VALUES(3,'instructor-bad3d57a@example.edu','INSTRUCTOR','','','','','','2026-12-31 18:51:04.321888',3,0,0,0,0,1);
INSERT INTO "users" VALUES(4,'student-27986e0e@example.edu','STUDENT','Close.','','','','','2026-12-31 18:51:05.749276',4,0,0,0,0,1);
INSERT INTO "users" VALUES(5,'student-8c79fe60@example.edu','STUDENT','Close.','','','','','2026-12-31 18:51:05.775280',5,0,0,0,0,1);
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
INSERT INTO "workflow_input" VALUES('course:1','gASVJAAAAAAAAAB9lCiMBGFyZ3OUjAhjb3Vyc2U6MZSFlIwGa3dhcmdzlH2UdS4=',1798743061000);
INSERT INTO "workflow_input" VALUES('course:1 c4aa0ca15e0f2305','gASVJAAAAAAAAAB9lCiMBGFyZ3OUjAhjb3Vyc2U6MZSFlIwGa3dhcmdzlH2UdS4=',1798743062000);
INSERT INTO "workflow_input" VALUES('76c87f84c2f74e4d','gASVLAAAAAAAAAB9lCiMBGFyZ3OUjBA3NmM4N2Y4NGMyZjc0ZTRklIWUjAZrd2FyZ3OUfZR1Lg==',1798743064000);
INSERT INTO "workflow_input" VALUES('bae412e65576a0ea','gASVLAAAAAAAAAB9lCiMBGFyZ3OUjBBiYWU0MTJlNjU1NzZhMGVhlIWUjAZrd2FyZ3OUfZR1Lg==',1798743064000);
INSERT INTO "workflow_input" VALUES('1e4dc8107c68d075','gASVLAAAAAAAAAB9lCiMBGFyZ3OUjBAxZTRkYzgxMDdjNjhkMDc1lIWUjAZrd2FyZ3OUfZR1Lg==',1798743064000);
INSERT INTO "workflow_input" VALUES('regrade:1:0','gASVJwAAAAAAAAB9lCiMBGFyZ3OUjAtyZWdyYWRlOjE6MJSFlIwGa3dhcmdzlH2UdS4=',1798743064000);
INSERT INTO "workflow_input" VALUES('audit:1','gASVIwAAAAAAAAB9lCiMBGFyZ3OUjAdhdWRpdDoxlIWUjAZrd2FyZ3OUfZR1Lg==',1798743064000);
INSERT INTO "workflow_input" VALUES('beb7b0870da482b1','gASVLAAAAAAAAAB9lCiMBGFyZ3OUjBBiZWI3YjA4NzBkYTQ4MmIxlIWUjAZrd2FyZ3OUfZR1Lg==',1798743066000);
CREATE TABLE workflow_output (
    workflow_uuid TEXT NOT NULL PRIMARY KEY,
    output TEXT,
    error TEXT,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
);
INSERT INTO "workflow_output" VALUES('course:1','gAROLg==',NULL,1798743063000);
INSERT INTO "workflow_output" VALUES('course:1 c4aa0ca15e0f2305','gAROLg==',NULL,1798743063000);
INSERT INTO "workflow_output" VALUES('76c87f84c2f74e4d','gAROLg==',NULL,1798743064000);
INSERT INTO "workflow_output" VALUES('bae412e65576a0ea','gAROLg==',NULL,1798743064000);
INSERT INTO "workflow_output" VALUES('1e4dc8107c68d075','gAROLg==',NULL,1798743064000);
INSERT INTO "workflow_output" VALUES('regrade:1:0','gAROLg==',NULL,1798743065000);
INSERT INTO "workflow_output" VALUES('audit:1','gAROLg==',NULL,1798743065000);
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
INSERT INTO "workflow_status" VALUES('course:1','SUCCESS','grading',NULL,NULL,NULL,NULL,NULL,NULL,'vm-5085e6a7',1798743061000,1798743063000,'1',NULL,NULL,NULL,1,'grading',NULL,NULL,NULL,1798743062000,NULL,1,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798743063000,'null',NULL,NULL,0,'grader','2b6c5e9f-0c6b-4354-8820-cdd01f71cad9',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('course:1 c4aa0ca15e0f2305','SUCCESS','grading',NULL,NULL,NULL,NULL,NULL,NULL,'vm-5085e6a7',1798743062000,1798743063000,'1',NULL,NULL,NULL,1,'grading',NULL,NULL,NULL,1798743062000,NULL,1,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798743063000,'null',NULL,NULL,0,'grader','90bc6f29-7758-444c-8ca0-93e0b6b78f28',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('76c87f84c2f74e4d','SUCCESS','grading',NULL,NULL,NULL,NULL,NULL,NULL,'vm-5085e6a7',1798743064000,1798743064000,'1',NULL,NULL,NULL,1,'grading',NULL,NULL,NULL,1798743064000,NULL,2,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798743064000,'null',NULL,NULL,0,'grader','ef890782-a23b-4006-b9ad-ef264ee9682c',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('bae412e65576a0ea','SUCCESS','grading',NULL,NULL,NULL,NULL,NULL,NULL,'vm-5085e6a7',1798743064000,1798743064000,'1',NULL,NULL,NULL,1,'grading',NULL,NULL,NULL,1798743064000,NULL,2,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798743064000,'null',NULL,NULL,0,'grader','5ead637d-b7ca-46c7-8e6c-e5f18cfb703f',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('1e4dc8107c68d075','SUCCESS','grading',NULL,NULL,NULL,NULL,NULL,NULL,'vm-5085e6a7',1798743064000,1798743064000,'1',NULL,NULL,NULL,1,'grading',NULL,NULL,NULL,1798743064000,NULL,2,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798743064000,'null',NULL,NULL,0,'grader','7d064c63-a800-4c56-bad4-43b420e37ff3',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('regrade:1:0','SUCCESS','grading',NULL,NULL,NULL,NULL,NULL,NULL,'vm-5085e6a7',1798743064000,1798743065000,'1',NULL,NULL,NULL,1,'grading',NULL,NULL,NULL,1798743064000,NULL,1073741826,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798743065000,'null',NULL,NULL,0,'grader','35eb468f-9837-4ce9-8041-45836b1b2eee',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('audit:1','SUCCESS','grading',NULL,NULL,NULL,NULL,NULL,NULL,'vm-5085e6a7',1798743064000,1798743065000,'1',NULL,NULL,NULL,1,'grading',NULL,NULL,NULL,1798743065000,NULL,1073741826,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798743065000,'null',NULL,NULL,0,'grader','b029ae22-6bae-4fe5-8fe0-e008a3a98ca6',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('beb7b0870da482b1','PENDING','grading',NULL,NULL,NULL,NULL,NULL,NULL,'vm-5085e6a7',1798743066000,1798743066000,'1',NULL,NULL,NULL,1,'grading',NULL,NULL,NULL,1798743066000,NULL,2,NULL,NULL,'52c574f0-a59b-49b1-b788-383ade6ce3bd',NULL,'py_pickle',NULL,0,0,NULL,'null',NULL,NULL,0,'grader','2c5a3a7e-2554-4f2e-b67d-b91b5d71b5e5',NULL,NULL,NULL,NULL,NULL);
CREATE INDEX ix_sign_in_attempts_address ON sign_in_attempts (address);
CREATE INDEX ix_sign_in_attempts_at ON sign_in_attempts (at);
CREATE INDEX ix_sign_in_attempts_email ON sign_in_attempts (email);
CREATE INDEX ix_regrade_items_regrade_id_moved_position ON regrade_items (regrade_id, moved, position);
CREATE INDEX ix_results_submission_id ON results (submission_id);
CREATE INDEX ix_follow_ups_urgency_dated ON follow_ups (urgency, dated);
CREATE INDEX ix_specimens_mistake_id ON specimens (mistake_id);
CREATE INDEX ix_regrade_items_submission_id ON regrade_items (submission_id);
CREATE INDEX ix_credentials_account_id ON credentials (account_id);
CREATE INDEX ix_markings_course_id_module ON markings (course_id, module);
CREATE INDEX ix_shares_course_id_module_claimed_until ON shares (course_id, module, claimed_until);
CREATE INDEX ix_owners_submission_id ON owners (submission_id);
CREATE INDEX ix_teams_course_id_module ON teams (course_id, module);
CREATE INDEX ix_team_members_team_id ON team_members (team_id);
CREATE INDEX ix_team_invitations_invitee_id ON team_invitations (invitee_id);
CREATE INDEX ix_users_course_id_role_name_email ON users (course_id, role, name, email);
CREATE INDEX ix_users_course_id_role_section ON users (course_id, role, section);
CREATE INDEX ix_users_account_id ON users (account_id);
CREATE INDEX ix_submissions_user_id_module_received_at ON submissions (user_id, module, received_at);
CREATE INDEX ix_submissions_course_id_received_at ON submissions (course_id, received_at);
CREATE INDEX ix_submissions_course_id_module_received_at ON submissions (course_id, module, received_at);
CREATE INDEX ix_submissions_state_course_id ON submissions (state, course_id);
CREATE INDEX ix_standings_latest_id ON standings (latest_id);
CREATE INDEX ix_standings_course_id_module_progress_blocked_on_user_id ON standings (course_id, module, progress, blocked_on, user_id);
CREATE INDEX ix_standings_course_id_progress_attempts ON standings (course_id, progress, attempts);
CREATE INDEX ix_standings_course_id_module_counted_id_marked_id_user_id ON standings (course_id, module, counted_id, marked_id, user_id);
CREATE INDEX ix_standings_counted_id ON standings (counted_id);
CREATE INDEX ix_standings_marked_id ON standings (marked_id);
CREATE INDEX ix_marks_course_id_module_verdict_name_user_id ON marks (course_id, module, verdict, name, user_id);
CREATE INDEX ix_named_mistakes_course_id_module ON named_mistakes (course_id, module);
CREATE INDEX ix_regrades_course_id_module ON regrades (course_id, module);
CREATE INDEX ix_audits_course_id_module ON audits (course_id, module);
CREATE INDEX ix_courses_course_id_review_id ON courses (course_id, review, id);
CREATE INDEX ix_log_course_id_id ON log (course_id, id);
CREATE INDEX ix_signatures_group ON signatures (course_id, module, catalog, "key", is_hole, explained, user_id, submission_id);
CREATE INDEX ix_submissions_status_course_id_received_at ON submissions (status, course_id, received_at);
CREATE INDEX ix_regrade_effects_submission_id ON regrade_effects (submission_id);
CREATE INDEX ix_comments_submission_id ON comments (submission_id);
CREATE INDEX ix_comments_author_id_submission_id ON comments (author_id, submission_id);
CREATE INDEX ix_conversations_course_id_state_since ON conversations (course_id, state, since);
CREATE INDEX ix_conversations_course_id_since ON conversations (course_id, since);
CREATE INDEX ix_unread_comments_comment_id ON unread_comments (comment_id);
CREATE INDEX ix_unread_marks_submission_id ON unread_marks (submission_id);
CREATE INDEX ix_log_actor_id ON log (actor_id);
CREATE INDEX ix_markings_marker_id ON markings (marker_id);
CREATE INDEX ix_markings_amended_by ON markings (amended_by);
CREATE INDEX ix_regrade_effects_user_id ON regrade_effects (user_id);
CREATE INDEX ix_shares_marker_id ON shares (marker_id);
CREATE INDEX ix_shares_claimed_by ON shares (claimed_by);
CREATE INDEX ix_signatures_user_id ON signatures (user_id);
CREATE INDEX ix_handshakes_address ON handshakes (address);
CREATE INDEX ix_handshakes_expires_at ON handshakes (expires_at);
CREATE INDEX ix_comparisons_course_id_module ON comparisons (course_id, module);
CREATE INDEX ix_identities_account_id ON identities (account_id);
CREATE INDEX ix_known_solutions_course_id_module ON known_solutions (course_id, module);
CREATE INDEX ix_compared_courses_comparison_id ON compared_courses (comparison_id);
CREATE INDEX ix_compared_courses_other_id ON compared_courses (other_id);
CREATE INDEX ix_course_links_course_id ON course_links (course_id);
CREATE INDEX ix_course_links_linked_by ON course_links (linked_by);
CREATE INDEX ix_deliveries_courier ON deliveries (courier);
CREATE INDEX ix_deliveries_course_id_message_subject_state ON deliveries (course_id, message, subject, state);
CREATE INDEX ix_deliveries_due_at ON deliveries (due_at);
CREATE INDEX ix_alike_pairs_comparison_id_position ON alike_pairs (comparison_id, position);
CREATE INDEX ix_alike_pairs_known_id ON alike_pairs (known_id);
CREATE INDEX ix_alike_pairs_other_id ON alike_pairs (other_id);
CREATE INDEX ix_alike_pairs_submission_id ON alike_pairs (submission_id);
CREATE INDEX ix_compared_works_submission_id ON compared_works (submission_id);
CREATE INDEX ix_grade_columns_course_id_module ON grade_columns (course_id, module);
CREATE INDEX ix_grade_columns_link_id ON grade_columns (link_id);
CREATE INDEX ix_linked_members_user_id ON linked_members (user_id);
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
INSERT INTO "sqlite_sequence" VALUES('offerings',1);
INSERT INTO "sqlite_sequence" VALUES('accounts',5);
INSERT INTO "sqlite_sequence" VALUES('named_mistakes',1);
INSERT INTO "sqlite_sequence" VALUES('regrades',1);
INSERT INTO "sqlite_sequence" VALUES('audits',1);
INSERT INTO "sqlite_sequence" VALUES('courses',1);
INSERT INTO "sqlite_sequence" VALUES('comments',3);
INSERT INTO "sqlite_sequence" VALUES('teams',1);
INSERT INTO "sqlite_sequence" VALUES('team_invitations',1);
INSERT INTO "sqlite_sequence" VALUES('comparisons',1);
INSERT INTO "sqlite_sequence" VALUES('known_solutions',1);
INSERT INTO "sqlite_sequence" VALUES('alike_pairs',1);
INSERT INTO "sqlite_sequence" VALUES('compared_courses',1);
INSERT INTO "sqlite_sequence" VALUES('signing_keys',1);
INSERT INTO "sqlite_sequence" VALUES('platforms',1);
INSERT INTO "sqlite_sequence" VALUES('course_links',1);
INSERT INTO "sqlite_sequence" VALUES('grade_columns',1);
INSERT INTO "sqlite_sequence" VALUES('identities',1);
INSERT INTO "sqlite_sequence" VALUES('deliveries',1);
COMMIT;
