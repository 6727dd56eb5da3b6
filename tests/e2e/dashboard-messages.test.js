// The page rewords the server's messages by patterns. Each pattern must meet a message that the server really gives.
import assert from "node:assert/strict";
import fs from "node:fs";
import { it } from "node:test";
import { Sandbox } from "./support/sandbox.js";
import { startServer, TINY, tinySweep } from "./support/server.js";
import { importFromWeb } from "./support/web.js";

const { inPageWords, REWORDINGS } = await importFromWeb("text/messages");

const MISTAKES = [
  { workloads: ["nothing"] },
  { space: { "l2.ways": [0] } },
  { space: { "mfma.cores_per_cu": [3] } },
  { space: { "chip.xcds": [1.5] } },
  { space: { "chip.xcds": ["many"] } },
  { space: { "chip.xcds": [2, 2] } },
  { space: { "chip.xcds": { min: 4, max: 2, step: 1 } } },
  { space: { "chip.xcds": { min: 2, max: 4, step: 0 } } },
  { space: { "chip.xcds": { min: 2, max: 4, factor: 1 } } },
  { space: { "param.nothing": [1] } },
  { gpu: "mi100", workloads: [{ workload: "gemm", params: { type: "f8" } }] },
  { constraints: ["time_us < 5,300"] },
  { budget: 0 },
];

const refusal = async (server, ...request) => (await server.request(...request)).json.detail;

/** The form shows these beside a field, and so without the field's path. */
async function ofFields(server) {
  const details = [];
  for (const members of MISTAKES)
    details.push(await refusal(server, "/dry-runs", { workloads: [TINY], space: {}, ...members }));
  return details.map((detail) => detail.replace(/^((?!max:|step:)\S+: )+/, ""));
}

async function ofLimits(server) {
  const owner = await server.addUser("owner");
  const { id, model_version } = await owner.api("/sweeps", tinySweep(2, { cpu_hours_max: 1 }));
  const resume = () => refusal(owner, `/sweeps/${id}/resume`, {});
  const limit = (limits) => server.api("/users/owner", limits, "PATCH");
  const [{ token }] = (await server.api("/leases?wait=60", { worker: "spender", model_version, count: 1 })).items;
  await server.api("/leases/report", { items: [{ token, outcome: "failed", text: "x", cpu_us: 36e8 }] });
  const messages = [(await server.api(`/sweeps/${id}`)).paused, await resume()];
  await limit({ sweep_cpu_hours_max: 1, storage_bytes_max: 100 });
  messages.push(await resume(), await refusal(owner, "/blobs", "x".repeat(101)));
  await server.sql("UPDATE sweeps SET model_version = 'earlier'");
  return [...messages, await resume()];
}

async function ofUploads(server) {
  const launches = [{ kernel: "k", grid: [1], block: [1], args: [] }];
  const { id: code } = await server.api("/blobs", "__global__ void k() {}");
  const model = { model_type: "llama", architectures: ["LlamaForCausalLM"], num_hidden_layers: 1, vocab_size: 1024 };
  const sizes = { hidden_size: 256, intermediate_size: 512, num_attention_heads: 4 };
  const upload = await server.api("/workloads", { name: "tiny", ...model, ...sizes });
  const { id } = await server.api("/sweeps", { workloads: [upload.id], space: {} });
  return [
    await refusal(server, "/workloads", { name: "text", code, launches }),
    await refusal(await server.addUser("other"), `/sweeps/${id}/rerun`, {}),
    (await server.api(`/sweeps/${id}/pause`, {})).paused,
  ];
}

/** A full disk takes long to arrange, so its message comes from the source. */
const ofFullDisk = () => /"(the server's disk is full.*)"/.exec(fs.readFileSync("server/store/store.h", "utf8"))[1];

it("has a use for every rewording, and leaves no command in a message", async (test) => {
  const server = await startServer(new Sandbox(test), { workers: 0 });
  const messages = [
    ...(await ofFields(server)),
    ...(await ofLimits(server)),
    ...(await ofUploads(server)),
    ofFullDisk(),
  ];
  const unused = REWORDINGS.map(([pattern]) => pattern).filter(
    (pattern) => !messages.some((each) => pattern.test(each)),
  );
  assert.deepEqual(unused, [], `${unused.join("\n")}\nmatch none of\n${messages.join("\n")}`);
  for (const message of messages) assert.doesNotMatch(inPageWords(message), /`|mfmasim/);
});
