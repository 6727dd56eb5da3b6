// What-ifs, through the route and the command. Expected figures are simulated, or come from the made-up formula.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import { fillWithMadeUp, madeUpFigures, madeUpSweep } from "./support/made-up.js";
import { Sandbox } from "./support/sandbox.js";
import { startServer, TINY } from "./support/server.js";

const mean = (numbers) => numbers.reduce((sum, number) => sum + number) / numbers.length;

const predict = (server, { id }, set, more) => server.api(`/sweeps/${id}/predict`, { set, ...more });
const predictOne = async (server, sweep, set) => (await predict(server, sweep, set, { explain: true })).workloads[0];

/** `pairs` are a prediction and the true metrics. Gives the true mean error, which must be as stated. */
function assertHonest(pairs, name) {
  const found = mean(pairs.map(([{ metrics }, real]) => Math.abs(metrics[name] / real[name] - 1)));
  const stated = mean(pairs.map(([{ errors }]) => errors[name]));
  assert.ok(stated > found / 2 && stated < found * 2, `${name} is off by ${found}, and states ${stated}`);
  return found;
}

function assertNear(value, wanted, share) {
  assert.ok(Math.abs(value / wanted - 1) <= share, `${value} is not within ${share} of ${wanted}`);
}

describe("a prediction", () => {
  const box = new Sandbox();
  const CHAIN = { workload: "mfma-throughput", params: { count: 64 } };
  let server;
  before(async () => (server = await startServer(box)));
  after(() => box.close());

  it("is within 4% after 120 designs over four axes, and says so", async () => {
    const space = {
      "chip.cus_per_xcd": [2, 3, 4, 5, 6, 7, 8],
      "chip.clock_mhz": { min: 1000, max: 2400, step: 100 },
      "mfma.scale": [0.5, 1, 1.5, 2, 3, 4],
      "hbm.gb_per_s": [50, 100, 200, 400, 800, 1600],
    };
    const workloads = [{ workload: "gemm", params: { m: 256, n: 256, k: 128, tile: "64x64", split_k: 1 } }];
    const set = { "chip.xcds": 1 };
    const sweep = await server.runSweep({ workloads, set, space, sampler: "lhs", budget: 120 });
    const pairs = [];
    for (let i = 0; i < 20; i++) {
      const answer = await predictOne(server, sweep, {
        "chip.cus_per_xcd": 2 + ((i * 3) % 7),
        "chip.clock_mhz": 1050 + 100 * ((i * 5) % 14),
        "mfma.scale": space["mfma.scale"][i % 6],
        "hbm.gb_per_s": space["hbm.gb_per_s"][(i + Math.floor(i / 6)) % 6],
      });
      assert.deepEqual([answer.simulated, answer.designs], [false, 120]);
      pairs.push([answer, (await server.runJob(answer.job)).result.metrics]);
    }
    assert.ok(assertHonest(pairs, "time_us") < 0.04);
    for (const [{ metrics, errors }, real] of pairs) {
      for (const exact of ["area_mm2", "cost_usd", "mfma_instructions"])
        assert.deepEqual([metrics[exact], errors[exact]], [real[exact], 0], exact);
      assertNear(metrics.useful_tflops * metrics.time_us, (2 * 256 * 256 * 128) / 1e6, 1e-6);
      assertNear(metrics.energy_j, (metrics.power_w * metrics.time_us) / 1e6, 1e-12);
      for (const share of ["mfma_utilization", "l1_hit_rate", "l2_hit_rate", "mall_hit_rate"])
        assert.ok(metrics[share] >= 0 && metrics[share] <= 1, share);
      assert.deepEqual([metrics.host_bytes, metrics.time_error], [0, undefined]);
    }
    const again = await predictOne(server, sweep, pairs[0][0].set);
    assert.deepEqual([again.simulated, again.metrics.time_us], [true, pairs[0][1].time_us]);
    assert.ok(Object.values(again.errors).every((error) => error === 0));
  });

  it("takes sizes, names and parameters, and leaves other axes at the baseline's values", async () => {
    const sweep = await server.runSweep({
      gpu: { base: "mi300x", set: { "l2.size": "2MiB" } },
      workloads: [TINY],
      space: { "l2.size": ["1MiB", "4MiB"], "cu.scheduler": ["oldest", "greedy"], "param.count": [8, 32, 64] },
      refine: { top: 2 },
    });
    const answer = await predictOne(server, sweep, { "cu.scheduler": "Greedy" });
    assert.deepEqual(answer.set, { "l2.size": 2 ** 21, "cu.scheduler": "greedy", "param.count": 16 });
    assert.equal(answer.designs, 12);
    const { result } = await server.runJob(answer.job);
    assert.deepEqual([result.config["l2.size"], result.params.count], [2 ** 21, 16]);
    assertNear(answer.metrics.time_us, result.metrics.time_us, 0.05);

    const path = `/sweeps/${sweep.id}/predict`;
    await server.refuses(path, { set: { "l2.size": "8MiB" } }, 400, /^set: l2.size: 8MiB is outside .* 1MiB\.\.4MiB$/);
    await server.refuses(path, { set: { "l2.size": "large" } }, 400, /^set: l2.size: .*large/);
    await server.refuses(path, { set: { "cu.scheduler": "round-robin" } }, 400, /which has oldest, greedy$/);
    await server.refuses(path, { set: { count: 9 } }, 400, /unknown axis "count".*param\.count/);
    await server.refuses(path, { sets: {} }, 400, /did you mean "set"/);
    await server.refuses(path, { set: { "param.count": 9.5 } }, 400, /^this design fails: .*count/);

    const { axes } = await server.api(`/sweeps/${sweep.id}/axes`);
    assert.deepEqual(
      axes[0].stops.map((bytes) => bytes / 2 ** 20),
      [1, 1.5, 2, 2.5, 3, 3.5, 4],
    );
    assert.deepEqual([axes[1].stops, axes[2].baselines], [["oldest", "greedy"], [16]]);

    const words = ["predict", `${sweep.id}`, "--set", "l2.size=3MiB", "--set", "param.count=40"];
    const { workloads } = JSON.parse(await server.output(...words, "--json"));
    assert.deepEqual(workloads, (await predict(server, sweep, { "l2.size": "3MiB", "param.count": 40 })).workloads);
    const text = await server.output(...words);
    assert.match(text, /^mfma-latency with l2.size=3MiB cu.scheduler=\w+ param.count=40\nPredicted from 12 designs/);
    assert.match(text, /^time_us +[\d.]+ +\+-[\d.]+%$/m);
    assert.equal((await server.command("predict", `${sweep.id}`, "--set", "l2.size=9MiB")).code, 2);
  });

  it("works out lets, objectives, constraints and solved keys, over several workloads", async () => {
    const sweep = await server.runSweep({
      workloads: [
        { ...TINY, label: "one" },
        { ...TINY, label: "two", params: { count: 256 }, weight: 3 },
      ],
      space: { "mfma.scale": [0.5, 1, 2, 4, 8] },
      solve: { "chip.cus_per_xcd": "area_mm2 <= baseline.area_mm2" },
      let: { both_us: "one.time_us + two.time_us", slower: "mfma.scale * time_us / baseline.time_us" },
      constraints: ["mfma.scale < 7", "time_us <= 1.01 * baseline.time_us"],
      objectives: { time_us: "min", cost_usd: "min" },
    });
    const { workloads, unmet } = await predict(server, sweep, { "mfma.scale": 3 });
    const [one, two] = workloads.map(({ metrics }) => metrics);
    assertNear(one.both_us, one.time_us + two.time_us, 1e-12);
    assertNear(one["objective.time_us"], (one.time_us * two.time_us ** 3) ** 0.25, 1e-9);
    const stock = (await server.api(`/sweeps/${sweep.id}/baseline`)).workloads[1].figures;
    assertNear(two.slower, (3 * two.time_us) / stock.time_us, 1e-12);
    assertNear(workloads[1].errors.slower, workloads[1].errors.time_us, 1e-6);
    assert.deepEqual(unmet, ["time_us <= 1.01 * baseline.time_us"]);
    assert.ok(workloads[0].set["chip.cus_per_xcd"] > 38 && one.area_mm2 <= stock.area_mm2);
    const path = `/sweeps/${sweep.id}/predict`;
    await server.refuses(path, { set: { "mfma.scale": 7.5 } }, 400, /leaves this design out.*"mfma.scale < 7"/);
    await server.refuses(path, { set: { "mfma.scale": 6.9 } }, 400, /no design with a result has mfma.scale at or/);
    const beyond = (await predict(server, sweep, { "mfma.scale": 6 })).workloads[1];
    const { metrics } = (await server.runJob(beyond.job)).result;
    assertNear(beyond.metrics.time_us, metrics.time_us, 2 * beyond.errors.time_us);
    assert.match(await server.output("results", `${sweep.id}`), /cost_\s*(.*\n.*)?usd/);
  });

  it("moves axes that go together by their steps", async () => {
    const sweep = await server.runSweep({
      workloads: [TINY],
      space: { "l2.size": ["1MiB", "2MiB"], "l2.latency": [50, 70], "mfma.scale": [1, 2, 4] },
      together: [["l2.size", "l2.latency"]],
    });
    assert.equal((await predictOne(server, sweep, { "l2.size": "2MiB", "mfma.scale": 3 })).set["l2.latency"], 70);
    await server.refuses(`/sweeps/${sweep.id}/predict`, { set: { "l2.latency": 60 } }, 400, /move together/);
  });

  it("gives a reason, and no number, where it cannot know", async () => {
    const job = { ...TINY, params: { count: 17 } };
    const few = await server.runSweep({ workloads: [job], space: { "mfma.scale": [2, 4] } });
    const path = `/sweeps/${few.id}/predict`;
    await server.refuses(path, { set: { "mfma.scale": 3 } }, 400, /needs the results of 3 .* has 2$/);
    await server.refuses(path, {}, 400, /mfma.scale: 1 is outside .* 2\.\.4; that is the baseline's value/);
    await server.runJob(job);
    assert.equal((await predictOne(server, few, {})).simulated, true);

    const sweep = await server.runSweep({
      workloads: [{ workload: "gemm", params: { m: 64, n: 64, k: 64, tile: "64x64" } }],
      space: { "lds.size": ["1KiB", "64KiB"], "chip.cus_per_xcd": [8, 16, 32, 200], "mall.size": [0, "1MiB", "4MiB"] },
    });
    const reason = async (set) => {
      const answer = await predictOne(server, sweep, { "mall.size": "1MiB", "chip.cus_per_xcd": 16, ...set });
      assert.deepEqual([answer.metrics, answer.errors], [{}, {}]);
      return answer.reason;
    };
    assert.match(await reason({ "lds.size": "1KiB" }), /^this design fails: .*LDS/);
    assert.match(await reason({ "lds.size": "1KiB", "chip.cus_per_xcd": 20 }), /nearest to this one failed/);
    assert.match(await reason({ "chip.cus_per_xcd": 190 }), /^this design fails: limit\./);
    await server.refuses(`/sweeps/${sweep.id}/predict`, { set: { "mall.size": "64KiB" } }, 400, /0 and 1MiB\.\.4MiB/);
  });

  it("follows a model's batch between three values, with figures that agree", async () => {
    const sizes = { hidden_size: 512, intermediate_size: 1024, num_hidden_layers: 2, vocab_size: 2048 };
    const heads = { num_attention_heads: 8, num_key_value_heads: 4 };
    const { id } = await server.api("/workloads", { model_type: "llama", ...sizes, ...heads });
    const sweep = await server.runSweep({
      workloads: [{ workload: id, params: { input: 16, output: 4 } }],
      space: { "param.tp": [1, 2, 4], "param.batch": [1, 4, 16] },
    });
    const answers = [];
    for (let batch = 1; batch <= 16; batch++) answers.push(await predictOne(server, sweep, { "param.batch": batch }));
    for (const [i, { metrics, errors }] of answers.entries()) {
      assertNear(metrics.tokens_per_s, (4e6 * (i + 1)) / metrics.time_us, 1e-9);
      assertNear(metrics.joules_per_token, metrics.gpu_energy_j / (4 * (i + 1)), 1e-9);
      assertNear(metrics.gpu_energy_j, metrics.energy_j, 0.01);
      assertNear(metrics.ttft_ms + 3 * metrics.tpot_ms, 1000 * metrics.latency_s, 0.01);
      assert.equal(errors.weights, 0);
      assert.ok(!i || metrics.latency_s > answers[i - 1].metrics.latency_s, `the latency falls at ${i + 1}`);
    }
    for (const { metrics, errors, job, between } of [2, 6, 8, 12].map((batch) => answers[batch - 1])) {
      const real = (await server.runJob(job)).result.metrics;
      assertNear(metrics.tokens_per_s, real.tokens_per_s, Math.min(errors.tokens_per_s, 0.06));
      assert.deepEqual(between, ["param.batch"]);
    }
    assert.deepEqual((await server.api(`/sweeps/${sweep.id}/axes`)).axes[0].stops, [1, 2, 4]);
  });

  it("allows for the rounds in which CUs take work, which a grid of powers of two hides", async () => {
    const sweep = await server.runSweep({
      workloads: [{ workload: "gemm", params: { m: 512, n: 512, k: 512, type: "f64" } }],
      space: { "mfma.cores_per_cu": [2, 8], "chip.cus_per_xcd": [4, 8, 16, 38] },
    });
    const pairs = [];
    for (const cus of (await server.api(`/sweeps/${sweep.id}/axes`)).axes[1].stops) {
      const answer = await predictOne(server, sweep, { "mfma.cores_per_cu": 8, "chip.cus_per_xcd": cus });
      assert.equal(answer.simulated, answer.row_job !== null);
      if (!answer.simulated) pairs.push([answer, (await server.runJob(answer.job)).result.metrics]);
    }
    assertHonest(pairs, "time_us");
  });

  it("does not give the figures of the sweep's set as the baseline's", async () => {
    const set = { "l2.size": "2MiB" };
    await server.runJob({ ...TINY, set });
    const sweep = await server.runSweep({ workloads: [TINY], set, space: { "l2.size": ["8MiB", "16MiB", "32MiB"] } });
    await server.refuses(`/sweeps/${sweep.id}/predict`, {}, 400, /4MiB is outside .* that is the baseline's value/);
  });

  it("leaves an axis at the chosen GPU's own value", async () => {
    const space = { gpu: ["mi300x", "mi210"], "l2.size": ["4MiB", "8MiB"] };
    const sweep = await server.runSweep({ workloads: [TINY], space });
    assert.equal((await predictOne(server, sweep, { gpu: "mi210" })).set["l2.size"], 2 ** 23);
    const { axes } = await server.api(`/sweeps/${sweep.id}/axes`);
    assert.deepEqual([axes[1].baselines, axes[1].baselines_by_gpu], [[2 ** 22], { mi210: [2 ** 23] }]);
  });

  it("learns a design once, however many rows repeat it", async () => {
    const sweep = await server.runSweep({
      workloads: [{ workload: "pointer-chase", params: { bytes: 4096 } }, CHAIN],
      space: { "param.count": [16, 32], "l1.latency": [10, 20, 40] },
      set: { "chip.xcds": 1, "chip.cus_per_xcd": 1 },
    });
    const { workloads } = await predict(server, sweep, { "l1.latency": 30, "param.count": 32 });
    assert.deepEqual(
      workloads.map(({ designs }) => designs),
      [3, 6],
    );
  });
});

describe("on made-up results, a prediction", () => {
  const box = new Sandbox();
  let server;
  before(async () => (server = await startServer(box, { workers: 0 })));
  after(() => box.close());

  it("waits for results, and then follows a smooth figure between the values of a grid", async () => {
    const space = {
      "chip.cus_per_xcd": [8, 20, 50],
      "chip.clock_mhz": [1200, 1700, 2400],
      "hbm.gb_per_s": [500, 1200, 3000, 8000],
      "mfma.scale": [0.5, 1, 2],
    };
    const file = { ...madeUpSweep(4, 3), space };
    const waiting = await server.api("/sweeps", file);
    assert.match((await predictOne(server, waiting, {})).reason, /needs the results of 9 .* has 0$/);
    await fillWithMadeUp(server, file);
    await server.finishedSweep(waiting);
    const misses = [];
    for (let i = 1; i <= 20; i++) {
      const between = ([axis, values], d) => {
        const number = values[0] * (values.at(-1) / values[0]) ** ((i * Math.sqrt([2, 3, 5, 7][d])) % 1);
        return [axis, d === 3 ? number : Math.round(number)];
      };
      const set = Object.fromEntries(Object.entries(space).map(between));
      const { metrics, errors } = await predictOne(server, waiting, set);
      misses.push(Math.abs(metrics.time_us / madeUpFigures(set).metrics.time_us - 1));
      // The error allows for steps between two counts of CUs, which this formula lacks.
      assert.ok(misses.at(-1) <= errors.time_us);
    }
    assert.ok(mean(misses) < 0.01);
  });
});
