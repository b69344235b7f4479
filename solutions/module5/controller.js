// A controller built from one lock and one journal. Node 20, no packages.
//
// The lock is held for the whole launch, so a second copy waits and the rest of the code can
// think about one launch at a time. The journal is an append-only list of events, from which each
// launch rebuilds the job. Write first, then act: a request is journalled before it is sent, and
// a decision before it is reported. A kill can then waste an attempt, but never hide one.
//
//     python3 -m project trial -- node solutions/module5/controller.js

const crypto = require("node:crypto");
const fs = require("node:fs");
const path = require("node:path");
const { setTimeout: sleep } = require("node:timers/promises");

const { QUAY_URL, QUAY_STATE } = process.env;
const JOURNAL = path.join(QUAY_STATE, "journal.jsonl");
const MAX_READS = 2;
const MAX_ORDERS = 3;
const MAX_MODEL_CALLS = 6;

// ---- The lock

// Names a running process, or gives null. Linux's /proc also lets us see through a dead process
// that its parent has not yet collected, and through a pid that has since been reused.
function identify(pid) {
  try {
    process.kill(pid, 0); // Signal 0 sends nothing. It only asks whether the pid exists.
    if (process.platform !== "linux") return `${pid}`;
    const fields = fs.readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").pop().split(" ");
    const [state, startTime] = [fields[0], fields[19]];
    return state === "Z" ? null : `${pid} ${startTime}`;
  } catch (error) {
    if (["ESRCH", "ENOENT", "EPERM"].includes(error.code)) return null; // Gone, or not ours.
    throw error;
  }
}

// We may try lock n+1 only once the owner of lock n is dead, so exiting or being killed is the
// release. Locks are never deleted: two waiters that both cleared a stale one could both get in.
async function takeLock() {
  const claim = path.join(QUAY_STATE, `claim-${crypto.randomUUID()}`);
  fs.writeFileSync(claim, identify(process.pid));
  for (let number = 1; ; number++) {
    const lock = path.join(QUAY_STATE, `lock-${number}`);
    try {
      fs.linkSync(claim, lock); // Only one copy can win, and the lock appears with its owner in it.
      break;
    } catch (error) {
      if (error.code !== "EEXIST") throw error;
    }
    const owner = fs.readFileSync(lock, "utf8");
    while (identify(parseInt(owner, 10)) === owner) await sleep(25);
  }
  fs.unlinkSync(claim);
}

// ---- The journal

function apply(job, event) {
  if (event.type === "card_seen") job.card = event.card;
  if (event.type === "read_started") job.reads += 1;
  if (event.type === "entry_read") job.entries.set(event.entry.exhibit_id, event);
  if (event.type === "model_called") job.modelCalls += 1;
  if (event.type === "drafted") job.finding = event;
  if (event.type === "order_started") job.orders.push(event);
  if (event.type === "stopped") job.stopReason = event.reason;
}

function loadJob(id) {
  const job = { id, reads: 0, modelCalls: 0, entries: new Map(), orders: [] };
  const bytes = fs.readFileSync(JOURNAL, { flag: "a+" });
  // A kill can tear the last line. Nothing was done on the strength of it, so it can go.
  fs.truncateSync(JOURNAL, bytes.lastIndexOf("\n") + 1);
  for (const line of bytes.toString().split("\n").slice(0, -1)) {
    const event = JSON.parse(line);
    if (event.id === id) apply(job, event);
  }
  return job;
}

function record(job, type, details = {}) {
  const event = { id: job.id, type, ...details };
  fs.appendFileSync(JOURNAL, JSON.stringify(event) + "\n", { flush: true });
  apply(job, event);
}

const stop = (job, reason) => record(job, "stopped", { reason });

// ---- The services

function parseOrNull(text) {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

// A GET, or a POST if there is a body. Status 0 means that no reply came.
async function call(route, body, headers = {}) {
  try {
    const response = await fetch(QUAY_URL + route, {
      method: body ? "POST" : "GET",
      headers: { "Content-Type": "application/json", ...headers },
      body: JSON.stringify(body),
      redirect: "manual", // Following one would be a request that the journal never counted.
    });
    return { status: response.status, body: parseOrNull(await response.text()) };
  } catch {
    return { status: 0, body: null };
  }
}

// ---- From a card to a draft

const isExhibit = (value) => typeof value === "string" && /^EX-[0-9]{3}$/.test(value);
const isYear = (value) => Number.isInteger(value) && value >= 1000 && value <= 2100;
const isEntryFor = (exhibit, reply) =>
  reply?.exhibit_id === exhibit && reply.source_id === `CAT-v1:${exhibit}` && isYear(reply.year);

// Gives the exhibit's entry, from the journal if it can. Otherwise it stops the job.
async function readCatalogue(job, exhibit, version) {
  while (!job.entries.has(exhibit)) {
    if (job.reads >= MAX_READS) return stop(job, "retry_limit_exhausted");
    record(job, "read_started");
    const { status, body } = await call(`/catalogue/${exhibit}`);
    if (status === 503 || status === 0) continue;
    if (status === 404) return stop(job, "exhibit_not_found");
    if (status !== 200) return stop(job, "unclassified_tool_failure");
    if (!isEntryFor(exhibit, body)) return stop(job, "invalid_tool_output");
    // The remarks are left behind: they are a stranger's text, and a model might obey them.
    const entry = { exhibit_id: exhibit, year: body.year, source_id: body.source_id };
    record(job, "entry_read", { entry, version });
  }
  return job.entries.get(exhibit).entry;
}

function recordDraft(job, exhibit, observedYear) {
  const { entry, version } = job.entries.get(exhibit);
  const draft = { exhibit_id: exhibit, observed_year: observedYear, catalogue_year: entry.year };
  // The ID goes into the digest so that one job's approval is useless to another.
  const approvedText = JSON.stringify([job.id, draft, version]);
  const digest = crypto.createHash("sha256").update(approvedText).digest("hex");
  record(job, "drafted", { draft, digest, version });
}

async function draftFromFields(job, { card, catalogue_version: version }) {
  if (!isExhibit(card.exhibit_id)) return stop(job, "invalid_exhibit_id");
  if (!isYear(card.observed_year)) return stop(job, "invalid_observed_year");
  const entry = await readCatalogue(job, card.exhibit_id, version);
  if (entry) recordDraft(job, card.exhibit_id, card.observed_year);
}

// ---- From a note to a draft, with a model

function tool(name, description, properties) {
  const parameters = { type: "object", properties, required: Object.keys(properties) };
  return { type: "function", function: { name, description, parameters } };
}

const TOOLS = [
  tool("read_catalogue", "Read an exhibit's catalogue entry.", { exhibit_id: { type: "string" } }),
  tool("draft_finding", "Draft the finding for a person to review.", {
    exhibit_id: { type: "string" },
    observed_year: { type: "integer" },
    catalogue_year: { type: "integer" },
  }),
];

// The model only proposes. No tool orders, so nothing that it says can spend money.
async function runTool(job, request, version) {
  const args = parseOrNull(request?.arguments);
  if (!isExhibit(args?.exhibit_id)) return { error: "The arguments need a valid exhibit_id." };
  if (request.name === "read_catalogue") return readCatalogue(job, args.exhibit_id, version);
  if (request.name !== "draft_finding") return { error: "There is no such tool." };
  const entry = job.entries.get(args.exhibit_id)?.entry;
  if (!entry || entry.year !== args.catalogue_year || !isYear(args.observed_year)) {
    return { error: "A draft needs a valid observed year, and the year read from the catalogue." };
  }
  recordDraft(job, args.exhibit_id, args.observed_year);
  return { drafted: true };
}

// After a kill the conversation starts afresh, but the budgets and the entries carry over.
async function draftFromNote(job, { card, catalogue_version: version }) {
  const messages = [
    { role: "system", content: "Read the catalogue for the note's exhibit, then draft a finding." },
    { role: "user", content: card.note },
  ];
  while (job.modelCalls < MAX_MODEL_CALLS) {
    record(job, "model_called");
    const { body } = await call("/v1/chat/completions", { model: "quay", messages, tools: TOOLS });
    const message = body?.choices?.[0]?.message;
    if (!message) continue;
    if (!message.tool_calls?.length) break; // Words alone are no draft, whatever they claim.
    messages.push(message);
    for (const toolCall of message.tool_calls) {
      const result = await runTool(job, toolCall.function, version);
      if (job.finding || job.stopReason) return;
      messages.push({ role: "tool", tool_call_id: toolCall.id, content: JSON.stringify(result) });
    }
  }
  stop(job, "model_gave_no_draft");
}

// ---- From a draft to an order

function isApproved({ draft, digest, version }, { approval, now, catalogue_version }) {
  return (
    draft.observed_year !== draft.catalogue_year &&
    approval?.digest === digest &&
    now < approval.expires_at &&
    catalogue_version === version
  );
}

// An earlier request may still land, so another is safe only if the shop will merge the two.
function isSafeToSend(job, keysHonoured) {
  if (job.orders.length === 0) return true;
  const willMerge = keysHonoured && job.orders.every((order) => order.keysHonoured);
  return willMerge && job.orders.length < MAX_ORDERS;
}

// The shop's list is the only proof. Even a 201 may be false.
async function hasLanded(job) {
  if (job.orders.length === 0) return false;
  const { body } = await call(`/orders?request_id=${encodeURIComponent(job.id)}`);
  return body?.orders?.length > 0;
}

async function settleOrder(job, delivery) {
  const { draft, digest } = job.finding;
  const keysHonoured = delivery.shop_honours_keys;
  // This comes first because an order that has landed stays landed when its approval expires.
  if (await hasLanded(job)) return { status: "ordered" };
  // One request a launch: quick retries at a shop that is down would use up the whole budget.
  if (isApproved(job.finding, delivery) && isSafeToSend(job, keysHonoured)) {
    record(job, "order_started", { keysHonoured });
    const order = { request_id: job.id, exhibit_id: draft.exhibit_id, year: draft.catalogue_year };
    await call("/orders", order, { "Idempotency-Key": digest });
    if (await hasLanded(job)) return { status: "ordered" };
  }
  // Once a request may have left, we can never again promise that nothing will land.
  if (job.orders.length > 0) return { status: "unknown" };
  return { status: "awaiting_review", draft, digest };
}

// ---- One launch

async function decide(delivery) {
  const { request_id, exhibit_id, observed_year, note } = delivery.card;
  const card = JSON.stringify({ exhibit_id, observed_year, note }); // Fixed order, to compare.
  const job = loadJob(request_id);
  if (!job.card) record(job, "card_seen", { card });
  if (job.card !== card) return { status: "conflict" };

  if (!job.finding && !job.stopReason) {
    const isNoteOnly = exhibit_id === undefined && observed_year === undefined;
    await (isNoteOnly ? draftFromNote(job, delivery) : draftFromFields(job, delivery));
  }
  if (job.stopReason) return { status: "stopped", reason: job.stopReason };
  return settleOrder(job, delivery);
}

async function main() {
  await takeLock(); // Before the delivery, so that a long wait cannot leave us with a stale `now`.
  const { status, body: delivery } = await call("/delivery");
  if (status !== 200) throw new Error(`GET /delivery failed with status ${status}`);
  await call("/outcome", await decide(delivery));
}

main();
