// The official TypeScript client gives up on a call sooner than its work ends, and gets the result by following the
// fix: from one server on stdio, and from two replicas on a real Redis, one of which is then killed.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { createInterface } from "node:readline";

import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const SERVERS = `${process.env.BIN}/servers`;
const PATIENCE = { timeout: 6000 };
const NAP = { name: "nap", arguments: { milliseconds: 7000 } };

const children = [];
process.on("exit", () => children.forEach((child) => child.kill("SIGKILL")));

/** Starts a program, and waits for a line of its output that has this text. */
async function start(program, args, text) {
  const child = spawn(program, args, { stdio: ["ignore", "pipe", "ignore"] });
  children.push(child);
  for await (const line of createInterface({ input: child.stdout })) {
    if (line.includes(text)) return { child, line };
  }
  throw new Error(`${program} did not start`);
}

async function startRedis() {
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const { port } = listener.address();
  await once(listener.close(), "close");
  await start("redis-server", ["--bind", "127.0.0.1", "--port", port, "--save", ""], "Ready to accept");
  return `redis://127.0.0.1:${port}`;
}

async function connect(transport, options) {
  const client = new Client({ name: "outside", version: "0" }, options);
  await client.connect(transport);
  return client;
}

async function startReplica(redis, options, ...flags) {
  const { child, line } = await start(SERVERS, ["long", "http", redis, ...flags], "http://");
  return { child, client: await connect(new StreamableHTTPClientTransport(new URL(line)), options) };
}

const facts = (result) => result._meta?.["toolfix/failure"] ?? {};
const runs = async (client) => (await client.callTool({ name: "runs" })).structuredContent.result;

/** Calls with the first client, and then with the second for as long as the fix says to. */
async function follow(call, first, second, afterFirst = () => {}) {
  let result = await first.callTool(call, PATIENCE);
  assert.equal(facts(result).code, "still_running");
  afterFirst();
  while (facts(result).code === "still_running") {
    assert.equal(facts(result).then, "call_again");
    result = await second.callTool(call, PATIENCE);
  }
  return result;
}

async function onStdio(options) {
  const client = await connect(new StdioClientTransport({ command: SERVERS, args: ["long"], stderr: "ignore" }), options);
  assert.equal((await follow(NAP, client, client)).structuredContent.result, 1);
  assert.equal(await runs(client), 1);
  await client.close();
}

async function onReplicas(options) {
  const redis = await startRedis();
  const [one, other] = await Promise.all([startReplica(redis, options), startReplica(redis, options)]);
  assert.equal((await follow(NAP, one.client, other.client)).structuredContent.result, 1);
  assert.deepEqual([await runs(one.client), await runs(other.client)], [1, 0]);

  const write = { name: "export", arguments: { label: "a" } };
  const doomed = await startReplica(redis, options, "doomed");
  const lost = await follow(write, doomed.client, other.client, () => doomed.child.kill("SIGKILL"));
  assert.deepEqual([lost.isError, facts(lost).code, facts(lost).then], [true, "work_lost", "check_first"]);
  assert.equal(await runs(other.client), 0);
}

setTimeout(() => assert.fail("the work never ended"), 120_000);
const revisions = [{}, { versionNegotiation: { mode: "auto" } }];
await Promise.all(revisions.flatMap((options) => [onStdio(options), onReplicas(options)]));
console.log("  TypeScript client 2, both revisions: a long call on stdio, across replicas, and with a replica killed");
process.exit(0);
