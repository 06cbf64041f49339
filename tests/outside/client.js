// Makes the calls of a file such as calls.json with both official TypeScript clients, and an old one.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

import * as v2 from "@modelcontextprotocol/client";
import * as v2Stdio from "@modelcontextprotocol/client/stdio";
import * as v1 from "@modelcontextprotocol/sdk/client/index.js";
import * as v1Stdio from "@modelcontextprotocol/sdk/client/stdio.js";
import * as v1Http from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import * as old from "old-sdk/client/index.js";
import * as oldStdio from "old-sdk/client/stdio.js";
import * as oldHttp from "old-sdk/client/streamableHttp.js";
import * as oldTypes from "old-sdk/types.js";

const sdk = { ...v1, ...v1Stdio, ...v1Http, elicit: ElicitRequestSchema };
const client = { ...v2, ...v2Stdio, elicit: "elicitation/create" };
const flavours = [
  { label: "sdk 1.22", library: { ...old, ...oldStdio, ...oldHttp, elicit: oldTypes.ElicitRequestSchema } },
  { label: "sdk 1", library: sdk },
  { label: "client 2", library: client, revision: "2025-11-25" },
  { label: "client 2", library: client, revision: "2026-07-28", options: { versionNegotiation: { mode: "auto" } } },
];

function transport(library, server) {
  const { BIN, NOTES, SHOP_TOKEN, SHOP_URL } = process.env;
  if (server.http) {
    const requestInit = { headers: { Authorization: `Bearer ${SHOP_TOKEN}` } };
    return new library.StreamableHTTPClientTransport(new URL(SHOP_URL), { requestInit });
  }
  const args = server.folder ? [NOTES] : (server.arguments ?? []);
  return new library.StdioClientTransport({ command: `${BIN}/${server.command}`, args });
}

function check(call, result) {
  assert.equal(result.isError, "failure" in call);
  if (call.text) assert.deepEqual(result.content, [{ type: "text", text: call.text }]);
  if (call.structured) assert.deepEqual(result.structuredContent, call.structured);
  for (const [key, fact] of Object.entries(call.failure ?? {})) {
    assert.deepEqual(result._meta["toolfix/failure"][key], fact);
  }
}

async function visit({ library, revision, options }, { tools, resources, prompts, calls }, server) {
  const questions = [];
  let call, kept;
  const peer = new library.Client({ name: "outside", version: "0" }, { capabilities: { elicitation: {} }, ...options });
  peer.setRequestHandler(library.elicit, ({ params }) => {
    questions.push(params.message);
    return { action: "accept", content: call.answer };
  });
  // An event that the client cannot parse shows only here.
  const errors = [];
  peer.onerror = (error) => errors.push(error);
  await peer.connect(transport(library, server));
  try {
    if (revision) assert.equal(peer.getNegotiatedProtocolVersion(), revision);
    // Version 1 holds results against their schemas only once it has listed the tools.
    assert.deepEqual((await peer.listTools()).tools.map(({ name }) => name), tools);
    if (resources) {
      assert.deepEqual((await peer.listResources()).resources.map(({ uri }) => uri), resources);
      assert.deepEqual((await peer.listPrompts()).prompts.map(({ name }) => name), prompts);
    }
    for (call of calls) {
      const entries = Object.entries(call.arguments).map(([key, value]) => [key, value === "$kept" ? kept : value]);
      const answer = peer.callTool({ name: call.name, arguments: Object.fromEntries(entries) });
      if (call.error) {
        await assert.rejects(answer, { code: call.error[0], message: new RegExp(call.error[1]) });
        continue;
      }
      const result = await answer;
      check(call, result);
      if (call.keep) kept = result.structuredContent[call.keep];
    }
    assert.deepEqual(questions, calls.flatMap(({ question }) => question ?? []));
    assert.deepEqual(errors, []);
  } finally {
    await peer.close();
  }
}

// This is how the clients' validator reports a format that it does not know.
const warnings = [];
console.warn = (...words) => warnings.push(words.join(" "));

const cases = JSON.parse(readFileSync(process.argv[2], "utf8"));
for (const flavour of flavours) {
  for (const entry of cases) {
    for (const server of entry.servers) {
      await visit(flavour, entry, server);
      assert.deepEqual(warnings, []);
      const heading = [`TypeScript ${flavour.label}`, flavour.revision].filter(Boolean).join(", ");
      console.log(`  ${heading}: ${server.command ?? "bearer, over HTTP"}`);
    }
  }
}
