// Reads server-sent events as a page does: through fetch, with the token in a header.
import assert from "node:assert/strict";

/** `events` grows as they come, and `ended` settles when the server closes the stream. */
export async function follow(server, path) {
  const response = await fetch(`${server.url}/api/v1${path}`, { headers: { Authorization: `Bearer ${server.token}` } });
  const contract = await server.contract();
  contract.check("GET", `/api/v1${path}`, response);
  const events = [];
  const read = async () => {
    let rest = "";
    for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
      const blocks = (rest + text).split("\n\n");
      rest = blocks.pop();
      for (const [, name, data] of blocks.map((block) => /^event: (\w+)\ndata: (.*)$/.exec(block)).filter(Boolean)) {
        if (name !== "deleted") contract.assertFits({ sweep: "SweepSummary", queue: "Queue" }[name], JSON.parse(data));
        events.push({ event: name, ...JSON.parse(data) });
      }
    }
  };
  const ended = read();
  // A stream that nobody waits for is cut when its server stops.
  ended.catch((error) => assert.ok(error instanceof TypeError, error));
  return { events, ended };
}
