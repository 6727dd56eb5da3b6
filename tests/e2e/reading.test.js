// The dashboard's reader of numbers, lists, ranges and units, without a browser. A pattern stands for a refusal.
import assert from "node:assert/strict";
import { it } from "node:test";
import { importFromWeb } from "./support/web.js";

const { readChoices, readList, readTogether, readValue, splitLimits, Unreadable } = await importFromWeb(
  "text/read/number",
  "text/read/list",
  "text/read/range",
);

const MiB = 2 ** 20;
const RATE = { unit: "GB/s", min: 1, max: 1e6 };
const SCALE = { unit: "factor", min: 0.01, max: 100 };
const CORES = { unit: "cores", isWhole: true, min: 1, max: 16 };
const CLOCK = { unit: "MHz", min: 100, max: 10000 };
const SIZE = { unit: "bytes", isWhole: true, min: 2 ** 14, max: 2 ** 30, usual: 4 * MiB };
const SHARE = { unit: "share", min: 0, max: 1 };
const PARAM = { unit: "", isWhole: true, min: 1, max: 2 ** 20, takesText: true };
const TIME_IN_MS = { unit: "us", per: 1000 };
const RELATIVE_TIME = { unit: "us", per: 40, relativeTo: 40 };

function check(read, cases) {
  for (const [expected, text, wanted] of cases) {
    const isRefusal = (error) => error instanceof Unreadable && wanted.test(error.message);
    if (wanted instanceof RegExp) assert.throws(() => read(text, expected), isRefusal, text);
    else assert.deepEqual(read(text, expected), wanted, text);
  }
}

it("reads a value", () =>
  check(readValue, [
    ...["5300", "5,300", "5 300", "5\u202f300", "5’300", "5_300", "5.3e3", "５３００", "\u200b5300 "].map((text) => [
      RATE,
      text,
      5300,
    ]),
    ...["5,300 GB/s", "5300gb/s", "5.3 TB/s", "5,3 TB / s", "5.300,0"].map((text) => [RATE, text, 5300]),
    [RATE, "1000 GiB/s", 1073.741824],
    [RATE, "5.300", /Type 5.3 or 5300/],
    [{ ...RATE, usual: 5300 }, "1.325", /Type 1.3250 or 1325/],
    [{ ...RATE, usual: 5300 }, "1.3250", 1.325],
    [{ ...RATE, usual: 5300 }, "1.325 TB/s", 1325],
    [{ ...SCALE, usual: 1 }, "1.325", 1.325],
    [RATE, "800 Gb/s", /a number in GB\/s/],
    [RATE, "5300 MHz", /a number in GB\/s/],
    [RATE, "", /Type a number/],
    [RATE, "1e999", /too large/],
    [RATE, "2650, 5300", /one value/],
    ...["1.5", "1,5", "1.5x", "1.5×", "×1.5", "150%", "150 %", "1.500"].map((text) => [SCALE, text, 1.5]),
    [SCALE, "+50%", /is a change/],
    [SCALE, "1½", /cannot be read/],
    [CORES, "1 core", 1],
    [CLOCK, "2.1 GHz", 2100],
    ...["4MiB", "4 MiB", "4 MB", "4m", "4096KiB", "4,194,304", "4.194.304", "2^22", "2²²", "0x400000"].map((text) => [
      SIZE,
      text,
      4 * MiB,
    ]),
    [SIZE, "1,5 MiB", 1.5 * MiB],
    [SIZE, "8", /Type 8KiB or 8MiB/],
    [SIZE, "8B", 8],
    [SIZE, "0", 0],
    [SHARE, "7%", 0.07],
    [{ unit: "USD" }, "$1,200", 1200],
    [{ unit: "mm2" }, "1,017 mm²", 1017],
    [{ unit: "cycles" }, "1.25 million cycles", 1.25e6],
    [{ unit: "J" }, "5 mJ", 0.005],
    [{ unit: "J" }, "5 MJ", 5e6],
    [{ unit: "" }, "−3", -3],
    ...["10us", "10 µs", "10 μs", "0.01", "0.01ms", "1e-5 s"].map((text) => [TIME_IN_MS, text, 10]),
    ...["0.5", "0.5×", "50%", "20us"].map((text) => [RELATIVE_TIME, text, 20]),
    [PARAM, "4,096", 4096],
    [PARAM, "4k", /4000 or 4096/],
    [PARAM, "2-8", /one value/],
    ...["max", "2 * l2.size", "min(m, 4)", "n - 1", "v_mfma_f32_16x16x16_f16"].map((text) => [PARAM, text, text]),
  ]));

it("reads a list", () =>
  check(readList, [
    [PARAM, "1024/512/2", /Type “1024, 512, 2”/],
    ...[
      "2,650, 5,300",
      "2,650 5,300",
      "2,650;5,300",
      "2 650, 5 300",
      "2650,5300",
      "2650\t5300",
      "2,650 GB/s, 5,300 GB/s",
      "2.65, 5.3 TB/s",
      "[2650, 5300]",
      "2650 and 5300",
      "2,650 GB/s · 5,300 GB/s",
      "2650, 5300,",
    ].map((text) => [RATE, text, [2650, 5300]]),
    [RATE, "5,300, 2,650", [5300, 2650]],
    [RATE, "1,000", [1000]],
    [RATE, "2,650", /Type “2650” or “2, 650”/],
    [RATE, "2,650,5,300", /a comma and a space/],
    [RATE, "2 650 5 300", /a comma and a space/],
    [RATE, "100,200, 300,400", /two ways/],
    [RATE, "2.650, 5.300", /Type 2.65 or 2650/],
    [RATE, "1,024, fast", /“fast” cannot be read/],
    ...["2,4,8", "2 4 8", "2, 4,8", "2 ,4 , 8", "2，4，8", "2, 4, 8 cores"].map((text) => [CORES, text, [2, 4, 8]]),
    [CORES, "2,4", [2, 4]],
    [CORES, "4,1, 2", [4, 1, 2]],
    [CORES, "1, 2, ..., 8", /cannot be read/],
    ...["0,5, 1, 1,5", "0,5; 1; 1,5", "0,5 1 1,5", ".5,1,1.5", "0.5×, 1×, 1.5×", "50, 100, 150%"].map((text) => [
      SCALE,
      text,
      [0.5, 1, 1.5],
    ]),
    [SCALE, "0,5", [0.5]],
    [SCALE, "1,4,2", [1, 4, 2]],
    [SCALE, "1,5", /Type “1.5” or “1, 5”/],
    [SCALE, "0.5, 1, 150%", /unit of 0.5/],
    ...["2, 4, 8 MiB", "2,4,8MiB", "2MiB, 4, 8", "2 MiB 4 MiB 8 MiB", '["2MiB", "4MiB", "8MiB"]'].map((text) => [
      SIZE,
      text,
      [2 * MiB, 4 * MiB, 8 * MiB],
    ]),
    [SIZE, "0, 1MiB", [0, MiB]],
    [SIZE, "512, 1MiB", /unit of 512/],
    [SIZE, "2, 4", /needs a unit/],
    [CLOCK, "1500, 2.1GHz", /unit of 1500/],
    [PARAM, "128,256,512", [128, 256, 512]],
    [PARAM, "1,024, 2,048", [1024, 2048]],
    ...["1, 8, max", "1,8,max", "1 8 max"].map((text) => [PARAM, text, [1, 8, "max"]]),
    [PARAM, "16, min(m, 4), 8 * mfma.cores_per_cu", [16, "min(m, 4)", "8 * mfma.cores_per_cu"]],
    [PARAM, "1k, 2k", /1000 or 1024/],
  ]));

it("reads a range or a limit", () => {
  function read(text, expected) {
    const { low, high } = splitLimits(text);
    const values = readTogether([low?.text, high?.text].filter(Boolean), expected).map(({ value }) => value);
    return `${low?.isStrict ? "(" : "["}${low ? values[0] : ""},${high ? values.at(-1) : ""}${high?.isStrict ? ")" : "]"}`;
  }
  check(read, [
    ...["2..8MiB", "2MiB..8", "2-8 MiB", "2 – 8 MiB", "2—8MiB", "2…8MiB", "2 to 8 MB", "2048KiB ~ 8MiB"].map((text) => [
      SIZE,
      text,
      "[2097152,8388608]",
    ]),
    [SIZE, "512..2GiB", /unit of 512/],
    [RATE, "2,650..5,300", "[2650,5300]"],
    [SCALE, "0.5..1.5", "[0.5,1.5]"],
    [SCALE, "1e-2-1e-1", "[0.01,0.1]"],
    [{ unit: "" }, "-5--2", "[-5,-2]"],
    [CORES, ">8", "(8,]"],
    ...[">=8", ">= 8", "≥8", "=>8", "8.."].map((text) => [CORES, text, "[8,]"]),
    ...["<=8", "≤ 8", "..8"].map((text) => [CORES, text, "[,8]"]),
    [CORES, ">2 and <=8", "(2,8]"],
    [TIME_IN_MS, "<10us", "[,10)"],
    [TIME_IN_MS, "500us..2ms", "[500,2000]"],
  ]);
  for (const text of ["8", "-8", "1e-3", "2^-3"]) assert.equal(splitLimits(text), undefined, text);
});

it("reads choices", () =>
  check(readChoices, [
    [["mi300x", "mi355x"], "MI300X MI355X", ["mi300x", "mi355x"]],
    [["64x64", "best"], "64 × 64,Best", ["64x64", "best"]],
    [[2, 4, 24], "2 4", [2, 4]],
    [["round-robin"], "round–robin; other", ["round-robin", "other"]],
  ]));
