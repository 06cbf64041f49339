// The official TypeScript client gives up on a call sooner than its work ends, and gets the result by its ticket and by
// repeating the call: from one server on stdio, and from two replicas on a real Redis, one of which is then killed.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { createInterface } from "node:readline";

import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const SERVERS = `${process.env.BIN}/servers`;
const PATIENCE = { timeout: 6000 };
const WRITE = { name: "export", arguments: { label: "a" } };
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
  const requestInit = { headers: { authorization: "Bearer ann" } };
  return { child, client: await connect(new StreamableHTTPClientTransport(new URL(line), { requestInit }), options) };
}

const facts = (result) => result._meta?.["toolfix/failure"] ?? {};
const runs = async (client) => (await client.callTool({ name: "runs" })).structuredContent.result;

const ticketOf = (result) => facts(result).ticket ?? result._meta?.["toolfix/ticket"];

/** Calls with the first client, and then with the second for as long as it is given a ticket. */
async function follow(call, first, second, afterFirst = () => {}) {
  let result = await first.callTool(call, PATIENCE);
  assert.equal(facts(result).code, "still_running");
  afterFirst();
  while (ticketOf(result)) {
    result = await second.callTool({ name: "wait_for_result", arguments: { ticket: ticketOf(result) } }, PATIENCE);
  }
  return result;
}

/** Times out with each client in turn and repeats at once, before the work is let go on. */
async function repeatBlindly(first, second) {
  for (const client of [first, second]) {
    await assert.rejects(client.callTool(WRITE, { timeout: 3000 }), /timed out/i);
  }
  const [result] = await Promise.all([second.callTool(WRITE), first.callTool({ name: "release" })]);
  assert.match(result.content.at(-1).text, /It was not done a second time/);
  return result.structuredContent.run;
}

async function onStdio(options) {
  const open = (...args) => connect(new StdioClientTransport({ command: SERVERS, args, stderr: "ignore" }), options);
  const [client, patient] = await Promise.all([open("long"), open("long", "patient")]);
  assert.equal((await follow(NAP, client, client)).structuredContent.result, 1);
  assert.equal(await repeatBlindly(patient, patient), 1);
  assert.deepEqual([await runs(client), await runs(patient)], [1, 1]);
  await Promise.all([client.close(), patient.close()]);
}

async function onReplicas(options) {
  const redis = await startRedis();
  const pair = (...flags) => Promise.all([startReplica(redis, options, ...flags), startReplica(redis, options, ...flags)]);
  const [one, other] = await pair();
  assert.equal((await follow(NAP, one.client, other.client)).structuredContent.result, 1);
  assert.deepEqual([await runs(one.client), await runs(other.client)], [1, 0]);

  const [first, second] = await pair("patient");
  assert.equal(await repeatBlindly(first.client, second.client), 1);
  assert.deepEqual([await runs(first.client), await runs(second.client)], [1, 0]);

  const doomed = await startReplica(redis, options, "doomed");
  const lost = await follow(WRITE, doomed.client, other.client, () => doomed.child.kill("SIGKILL"));
  assert.deepEqual([lost.isError, facts(lost).code, facts(lost).then], [true, "work_lost", "check_first"]);
  assert.equal(await runs(other.client), 0);
}

setTimeout(() => assert.fail("the work never ended"), 120_000);
const revisions = [{}, { versionNegotiation: { mode: "auto" } }];
await Promise.all(revisions.flatMap((options) => [onStdio(options), onReplicas(options)]));
console.log("  TypeScript client 2, both revisions: a ticket and a repeat, on stdio, across replicas, and with a replica killed");
process.exit(0);
