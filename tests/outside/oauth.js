// Takes the official TypeScript client from its first 401 to a token and a step-up. The server is the example
// `tracker`, and the authorisation server is oidc-provider. The client is told nothing but the MCP URL.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { createInterface } from "node:readline";

import { Client, StreamableHTTPClientTransport, UnauthorizedError } from "@modelcontextprotocol/client";
import Provider, { errors } from "oidc-provider";

const READ = "tracker:read";
const WRITE = "tracker:write";
const LOGIN = "designer";
// Nothing is sent here: the browser stops at the redirect.
const CALLBACK = "http://127.0.0.1/callback";

function authorisationServer(issuer, resource) {
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  return new Provider(issuer, {
    jwks: { keys: [privateKey.export({ format: "jwk" })] },
    cookies: { keys: [randomUUID()] },
    findAccount: (_, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    ttl: { AccessToken: 600, Grant: 600, Interaction: 600, Session: 600 },
    // The client registers with its first scopes. oidc-provider refuses those of a resource there, so they are dropped.
    extraClientMetadata: { properties: ["scope"], validator: (_ctx, _key, _value, client) => void delete client.scope },
    features: {
      registration: { enabled: true },
      resourceIndicators: {
        enabled: true,
        getResourceServerInfo(_, indicator) {
          if (indicator !== resource) throw new errors.InvalidTarget();
          return { scope: `${READ} ${WRITE}`, audience: resource, accessTokenFormat: "jwt" };
        },
      },
    },
  });
}

// Plays the user's browser: it keeps cookies, signs in and consents. It gives the query of the callback.
async function browse(start, cookies) {
  let url = start;
  let form;
  for (let page = 0; page < 10; page++) {
    assert.equal(url.origin, start.origin);
    const response = await fetch(url, {
      method: form ? "POST" : "GET",
      body: form,
      headers: { cookie: [...cookies.values()].join("; ") },
      redirect: "manual",
    });
    for (const header of response.headers.getSetCookie()) {
      const [cookie] = header.split(";");
      cookies.set(cookie.split("=")[0], cookie);
    }
    const html = await response.text();
    if (response.headers.has("location")) {
      url = new URL(response.headers.get("location"), url);
      form = undefined;
      if (url.href.startsWith(CALLBACK)) return url.searchParams;
    } else {
      assert.equal(response.status, 200, html);
      url = new URL(html.match(/<form [^>]*action="([^"]+)"/)[1], url);
      const prompt = html.match(/name="prompt" value="(\w+)"/)[1];
      form = new URLSearchParams({ prompt, login: LOGIN, password: "any" });
    }
  }
  assert.fail("the browser was never sent back to the client");
}

// What an application keeps for the client. It starts empty.
class AuthProvider {
  redirectUrl = CALLBACK;
  clientMetadata = { redirect_uris: [CALLBACK], grant_types: ["authorization_code"], token_endpoint_auth_method: "none" };
  // The query of each visit to the authorisation server, and of the callback that ended it.
  visits = [];
  #cookies = new Map();
  #saved = {};

  clientInformation = () => this.#saved.client;
  saveClientInformation = (client) => void (this.#saved.client = client);
  codeVerifier = () => this.#saved.verifier;
  saveCodeVerifier = (verifier) => void (this.#saved.verifier = verifier);
  discoveryState = () => this.#saved.discovery;
  saveDiscoveryState = (discovery) => void (this.#saved.discovery = discovery);
  tokens = () => this.#saved.tokens;
  saveTokens = (tokens) => void (this.#saved.tokens = tokens);

  async redirectToAuthorization(url) {
    this.visits.push({ query: url.searchParams, callback: await browse(url, this.#cookies) });
  }
}

async function visit({ revision, options }, issuer, resource) {
  const metadataUrl = new URL("/.well-known/oauth-protected-resource/mcp", resource).href;
  const authProvider = new AuthProvider();
  const exchanges = [];
  async function recordingFetch(url, init) {
    const response = await fetch(url, init);
    exchanges.push({ url: String(url), status: response.status, challenge: response.headers.get("www-authenticate") });
    return response;
  }
  const newTransport = () => new StreamableHTTPClientTransport(new URL(resource), { authProvider, fetch: recordingFetch });
  const newClient = () => new Client({ name: "outside", version: "0" }, options);

  // Trades the code of the last visit for a token, which must have these scopes and no others.
  async function finishAuthorisation(transport, scopes) {
    const { query, callback } = authProvider.visits.at(-1);
    assert.equal(query.get("resource"), resource);
    assert.deepEqual(query.get("scope").split(" ").sort(), scopes);
    await transport.finishAuth(callback);
    const claims = JSON.parse(Buffer.from(authProvider.tokens().access_token.split(".")[1], "base64url"));
    assert.deepEqual([claims.iss, claims.aud, claims.sub], [issuer, resource, LOGIN]);
    assert.deepEqual(claims.scope.split(" ").sort(), scopes);
  }

  // The 401 leads to the metadata, and that to the authorisation server.
  const refused = newTransport();
  await assert.rejects(newClient().connect(refused), UnauthorizedError);
  assert.deepEqual(exchanges.slice(0, 2), [
    { url: resource, status: 401, challenge: `Bearer resource_metadata="${metadataUrl}", scope="${READ}"` },
    { url: metadataUrl, status: 200, challenge: null },
  ]);
  assert.deepEqual(authProvider.discoveryState().resourceMetadata, {
    resource,
    authorization_servers: [issuer],
    bearer_methods_supported: ["header"],
    scopes_supported: [READ],
  });
  await finishAuthorisation(refused, [READ]);

  const client = newClient();
  const transport = newTransport();
  await client.connect(transport);
  try {
    // The first token reads, and shows the tool that it cannot call.
    assert.equal(client.getNegotiatedProtocolVersion(), revision);
    assert.ok((await client.listTools()).tools.some(({ name }) => name === "create_issue"));
    const title = `Filed under ${revision}`;
    const search = { name: "search_issues", arguments: { text: title } };
    const filed = async () => (await client.callTool(search)).structuredContent.total;
    assert.equal(await filed(), 0);
    assert.equal(authProvider.visits.length, 1);

    // The 403 leads to a second authorisation, and the tool has not run.
    const create = { name: "create_issue", arguments: { project: "WEB", title } };
    await assert.rejects(client.callTool(create), UnauthorizedError);
    const challenge = `Bearer error="insufficient_scope", resource_metadata="${metadataUrl}", scope="${WRITE}"`;
    assert.deepEqual(exchanges.filter(({ status }) => status === 403), [{ url: resource, status: 403, challenge }]);
    assert.equal(await filed(), 0);
    await finishAuthorisation(transport, [READ, WRITE]);

    const created = await client.callTool(create);
    assert.equal(created.isError, false);
    assert.equal(created.structuredContent.author, LOGIN);
    assert.equal(await filed(), 1);
    assert.equal(authProvider.visits.length, 2);
  } finally {
    await client.close();
  }
}

// Each server needs the other's URL, so this one listens before it can answer.
const listener = createServer().listen(0, "127.0.0.1");
await once(listener, "listening");
const issuer = `http://127.0.0.1:${listener.address().port}`;

const options = ["--http", "127.0.0.1:0", "--issuer", issuer, "--audit-log", "/dev/null"];
// With no environment, no variable can point it at a real tracker.
const tracker = spawn(`${process.env.BIN}/tracker`, options, { env: {}, stdio: ["ignore", "pipe", "pipe"] });
const closed = once(tracker, "close");
let log = "";
tracker.stderr.on("data", (chunk) => (log += chunk));
try {
  const { value: resource } = await createInterface(tracker.stdout)[Symbol.asyncIterator]().next();
  assert.ok(resource, "tracker did not start");
  listener.on("request", authorisationServer(issuer, resource).callback());
  for (const flavour of [
    { revision: "2025-11-25" },
    { revision: "2026-07-28", options: { versionNegotiation: { mode: "auto" } } },
  ]) {
    await visit(flavour, issuer, resource);
    console.log(`  TypeScript client 2, ${flavour.revision}: tracker, from a 401 to a step-up`);
  }
} catch (error) {
  console.error(log);
  throw error;
} finally {
  tracker.kill();
  listener.close();
}
assert.deepEqual(await closed, [0, null], log);
