-- A format-1 access store of fictional people. Never edit it: every later release must open it.
PRAGMA application_id = 1313947971;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE access (tenant, employee_id, resource, version, status,
            PRIMARY KEY (tenant, employee_id, resource));
INSERT INTO "access" VALUES('acme','E-101','wiki',1,'active');
INSERT INTO "access" VALUES('acme','E-101','payroll',1,'revoked');
INSERT INTO "access" VALUES('acme','E-101','vpn',1,'revoked');
INSERT INTO "access" VALUES('acme','E-102','wiki',1,'active');
INSERT INTO "access" VALUES('acme','E-102','vpn',1,'active');
INSERT INTO "access" VALUES('acme','E-102','crm',1,'revoked');
INSERT INTO "access" VALUES('acme','E-103','wiki',1,'active');
INSERT INTO "access" VALUES('acme','E-103','crm',1,'revoked');
INSERT INTO "access" VALUES('acme','E-103','payroll',1,'revoked');
INSERT INTO "access" VALUES('acme','E-104','crm',1,'active');
INSERT INTO "access" VALUES('acme','E-104','wiki',1,'active');
INSERT INTO "access" VALUES('acme','E-104','vpn',1,'revoked');
INSERT INTO "access" VALUES('acme','E-105','vpn',1,'active');
INSERT INTO "access" VALUES('acme','E-105','wiki',1,'revoked');
INSERT INTO "access" VALUES('borealis','E-101','payroll',1,'revoked');
INSERT INTO "access" VALUES('borealis','E-101','vault',1,'revoked');
INSERT INTO "access" VALUES('borealis','E-102','vault',1,'active');
INSERT INTO "access" VALUES('borealis','E-102','payroll',1,'revoked');
CREATE TABLE employees (tenant, employee_id, name, PRIMARY KEY (tenant, employee_id));
INSERT INTO "employees" VALUES('acme','E-101','Priya Nair');
INSERT INTO "employees" VALUES('acme','E-102','Sarah Chen');
INSERT INTO "employees" VALUES('acme','E-103','Sarah Okafor');
INSERT INTO "employees" VALUES('acme','E-104','Tomas Berg');
INSERT INTO "employees" VALUES('acme','E-105','Noor Haddad');
INSERT INTO "employees" VALUES('borealis','E-101','Ingrid Solheim');
INSERT INTO "employees" VALUES('borealis','E-102','Priya Raman');
CREATE TABLE resources (tenant, resource, about, PRIMARY KEY (tenant, resource));
INSERT INTO "resources" VALUES('acme','payroll','pay and salary records');
INSERT INTO "resources" VALUES('acme','crm','the customer and sales database');
INSERT INTO "resources" VALUES('acme','wiki','the knowledge base or handbook');
INSERT INTO "resources" VALUES('acme','vpn','the remote network');
INSERT INTO "resources" VALUES('borealis','payroll','pay and salary records');
INSERT INTO "resources" VALUES('borealis','vault','the research archive');
CREATE TABLE runs (record, checksum, tenant, run_id, actor, revision,
            PRIMARY KEY (tenant, run_id));
INSERT INTO "runs" VALUES('{"run_id": "RUN-1", "caller": {"tenant": "acme", "actor": "helpdesk"}, "request": "Priya is locked out of payroll", "runner": "agent", "bundle": {"provider": "offline", "model": "stand-in", "api": "none", "base_url": "", "max_output_tokens": 1024, "temperature": null, "cap_field": "", "context_window": null, "timeout": 120.0, "retries": 2}, "budget": {"max_steps": 10, "max_seconds": 300, "max_output_bytes": 4000, "max_cost": null, "price_in": null, "price_out": null}, "status": "awaiting_approval", "reason": "approval_missing", "detail": "The proposal needs approval.", "spent": {"steps": 3, "seconds": 0.006605863571166992, "output_bytes": 381, "cost": 0.0, "model_calls": 3, "repairs": 0}, "steps": [{"tool": "find_employee", "arguments": {"name": "Priya"}, "result": {"employee_id": "E-101", "name": "Priya Nair"}}, {"tool": "inspect_access", "arguments": {"employee_id": "E-101", "resource": "payroll"}, "result": {"employee_id": "E-101", "resource": "payroll", "version": 1, "status": "revoked"}}, {"tool": "propose_restore", "arguments": {"employee_id": "E-101", "resource": "payroll", "version": 1}, "result": {"tenant": "acme", "actor": "helpdesk", "employee_id": "E-101", "resource": "payroll", "action": "restore", "policy_version": "access-policy-v1", "record_version": 1, "proposal_digest": "278d9d6d3c2a7076e5e18329c869f8929f453942d7a6546cd5cd509411bbe9f9"}}], "seen": {"find_employee": {"tool": "find_employee", "arguments": {"name": "Priya"}, "result": {"employee_id": "E-101", "name": "Priya Nair"}}, "inspect_access": {"tool": "inspect_access", "arguments": {"employee_id": "E-101", "resource": "payroll"}, "result": {"employee_id": "E-101", "resource": "payroll", "version": 1, "status": "revoked"}}, "propose_restore": {"tool": "propose_restore", "arguments": {"employee_id": "E-101", "resource": "payroll", "version": 1}, "result": {"tenant": "acme", "actor": "helpdesk", "employee_id": "E-101", "resource": "payroll", "action": "restore", "policy_version": "access-policy-v1", "record_version": 1, "proposal_digest": "278d9d6d3c2a7076e5e18329c869f8929f453942d7a6546cd5cd509411bbe9f9"}}}, "raised": [], "reading": null, "before": {"employee_id": "E-101", "resource": "payroll", "version": 1, "status": "revoked"}, "after": {"employee_id": "E-101", "resource": "payroll", "version": 1, "status": "revoked"}, "revision": 8}',1107673091,'acme','RUN-1','helpdesk',8);
CREATE TABLE tenants (tenant PRIMARY KEY, policy_version, runs_begun);
INSERT INTO "tenants" VALUES('acme','access-policy-v1',1);
INSERT INTO "tenants" VALUES('borealis','access-policy-v1',0);
CREATE TABLE used_approvals (tenant, proposal_digest, run_id,
            PRIMARY KEY (tenant, proposal_digest));
COMMIT;
