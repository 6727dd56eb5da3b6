// A model's config.json as a workload: in sweeps, over REST and in archives.
import assert from "node:assert/strict";
import fs from "node:fs";
import { after, before, describe, it } from "node:test";
import { Sandbox } from "./support/sandbox.js";
import { startServer } from "./support/server.js";

const CONFIG = {
  model_type: "llama",
  hidden_size: 128,
  intermediate_size: 256,
  num_hidden_layers: 2,
  num_attention_heads: 4,
  vocab_size: 512,
  rope_scaling: null,
  torch_dtype: "float16",
};
const WEIGHTS = 2 * (4 * 128 * 128 + 3 * 128 * 256 + 2 * 128) + 2 * 512 * 128 + 128;
const PARAMS = { input: 16, output: 2 };

describe("a model's config.json", () => {
  const box = new Sandbox();
  let server, rows;
  before(async () => {
    server = await startServer(box);
    fs.mkdirSync(box.path("small-model"));
    box.write("small-model/config.json", CONFIG);
    const sweep = {
      set: { "chip.cus_per_xcd": 2, "hbm.size": "1MiB" },
      workloads: [{ workload: "small-model", params: PARAMS }],
      space: { "param.tp": [1, 2], "param.batch": [1, 4, "max"] },
    };
    await server.output("sweep", box.write("sweep.json", sweep));
    await server.finishedSweep({ id: 1 });
    rows = await server.rows({ id: 1 });
  });
  after(() => box.close());

  const row = (tp, batch) => rows.find((each) => each["param.tp"] === tp && each["param.batch"] === batch);

  it("is swept over tp and batch, and named after its folder", () => {
    assert.deepEqual([row(2, 4).workload, row(2, 4).weights], ["small-model", WEIGHTS]);
    assert.ok(row(2, 4).tokens_per_s > row(2, 1).tokens_per_s);
    assert.ok(row(2, "max").tokens_per_s > row(2, 4).tokens_per_s);
    assert.ok(row(2, "max").hbm_used_bytes <= 2 ** 20);
  });

  it("is judged by its tokens, and says how many sequences fit", async () => {
    assert.ok(row(2, "max").sequences > 4 && row(2, "max").pareto);
    assert.equal((await server.api("/workloads", CONFIG)).name, "llama-2x128");
  });

  it("fails a design that cannot hold it, and says what would", () => {
    assert.match(row(1, 4).error, /too much: weights .* The least tp that holds it is 2/);
  });

  it("is stored as it is, and gives a job the result that `run` prints", async () => {
    const { id } = await server.api("/workloads", { ...CONFIG, name: "small-model" });
    assert.deepEqual((await server.api(`/workloads/${id}`)).file, { ...CONFIG, name: "small-model" });
    const { result } = await server.runJob({ workload: id, params: PARAMS });
    const printed = await box.output(["run", "small-model", "--param", "input=16", "--param", "output=2", "--json"]);
    assert.deepEqual(result, JSON.parse(printed));
  });

  it("keeps its shapes from other users, who see its time by phase", async () => {
    const { result } = await (await server.addUser("other")).api(`/jobs/${row(2, 4).job}`);
    assert.deepEqual([result.parts, result.phases.map(({ name }) => name)], [undefined, ["prefill", "decode"]]);
  });

  it("is not passed over in silence for a built-in of its name", async () => {
    const { id } = await server.api("/workloads", { ...CONFIG, name: "collective" });
    const { warnings } = await server.api("/jobs", { workload: "collective" });
    assert.match(warnings.join(), new RegExp(`for your upload of that name, give its id, ${id}`));
  });

  it("is refused by name where it is not covered", async () => {
    await server.refuses("/workloads", { ...CONFIG, model_type: "mamba" }, 400, /mamba/);
  });

  it("is reproduced from an archive", async () => {
    await server.output("export", "1", "-o", "model.tar.zst");
    await box.output(["reproduce", "model.tar.zst"]);
  });
});
