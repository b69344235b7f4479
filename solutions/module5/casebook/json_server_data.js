// Given a script and not a JSON file, json-server keeps its rows in memory, so it starts afresh.
module.exports = () => ({ refunds: [] });
