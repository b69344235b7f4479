// Refund a ticket at json-server, which knows nothing of idempotency keys. There is no model.
// Needs Node 18 or later, and the npm package json-server 0.17 on the PATH.
//
// It looks before it writes, which is not enough: another write can land between the two.

const ticket = process.argv[2];
const fixed = process.argv.includes("--fixed");
const refunds = `${process.env.SERVICE_URL}/refunds`;

async function call(url, options) {
  const reply = await fetch(url, options);
  if (!reply.ok) throw new Error(`${url} gave ${reply.status}`); // The queue will deliver it again.
  return reply.json();
}

async function handle() {
  const earlier = await call(`${refunds}?${new URLSearchParams({ ticket })}`);
  if (earlier.length > 0) return;
  const refund = { ticket, amount: 1250 };
  if (fixed) refund.id = ticket; // The fix: json-server refuses an ID that is taken.
  const headers = { "Content-Type": "application/json" };
  await call(refunds, { method: "POST", headers, body: JSON.stringify(refund) });
}

handle();
