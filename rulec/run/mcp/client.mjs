// Carries messages to a server and prints its replies, as the docstring of __init__.py says.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { Agent, request } from "node:http";

async function converse(send) {
  const [first, ...lines] = readFileSync(0, "utf8").trimEnd().split("\n");
  const carried = JSON.parse(first);
  let state = null;
  for (const line of lines) {
    const isRequest = line.startsWith('{"id":');
    const reply = await send(line.replace("\0", () => JSON.stringify(state)), isRequest);
    if (isRequest) {
      process.stdout.write(`${reply}\n`);
      const record = carried && JSON.parse(reply).result?.structuredContent;
      state = record ? record.observed[carried] : state;
    }
  }
}

/** Only LF ends a line: a string may hold U+2028, where some versions of readline split too. */
async function* linesOf(stream) {
  let unfinished = "";
  for await (const chunk of stream.setEncoding("utf8")) {
    const lines = (unfinished + chunk).split("\n");
    unfinished = lines.pop();
    yield* lines;
  }
}

async function overStdio(server, printed) {
  const ended = once(server, "exit");
  await converse(async (message, isRequest) => {
    server.stdin.write(`${message}\n`);
    return isRequest && ((await printed.next()).value ?? fail("the server ended without a reply"));
  });
  server.stdin.end();
  const [{ value: rest }, [status]] = await Promise.all([printed.next(), ended]);
  if (rest !== undefined || status !== 0) {
    fail(`the server printed ${rest ?? "no more"} and ended with status ${status}`);
  }
}

async function overHttp(printed) {
  const { value: url } = await printed.next();
  if (!/^http:\/\/127\.0\.0\.1:\d+\/mcp$/.test(url)) {
    fail(`the server printed ${url ?? "nothing"} for its address`);
  }
  const agent = new Agent({ keepAlive: true });
  const headers = {
    "Content-Type": "application/json",
    Accept: "application/json, text/event-stream",
  };

  async function exchange(method, body, status) {
    const [response] = await once(request(url, { method, headers, agent }).end(body), "response");
    if (response.headers["mcp-session-id"]) {
      headers["Mcp-Session-Id"] = response.headers["mcp-session-id"];
    }
    if (response.statusCode !== status) {
      fail(`the server answered ${method} ${body.slice(0, 200)} with status ${response.statusCode}`);
    }
    const chunks = [];
    await once(response.on("data", (chunk) => chunks.push(chunk)), "end");
    return Buffer.concat(chunks).toString();
  }

  await converse((message, isRequest) => exchange("POST", message, isRequest ? 200 : 202));
  await exchange("DELETE", "", 200);
}

function fail(message) {
  throw new Error(message);
}

const [transport, , ...words] = process.argv.slice(2);
const options = transport === "http" ? ["--http", "0"] : [];
const server = spawn(process.execPath, [...words, ...options], { stdio: ["pipe", "pipe", "inherit"] });
try {
  const printed = linesOf(server.stdout);
  await (transport === "http" ? overHttp(printed) : overStdio(server, printed));
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
} finally {
  server.kill();
}
