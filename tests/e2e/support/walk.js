// A workload of the user's own, with code to compile and data to upload. Its parameters can make it fault or never end.
import fs from "node:fs";

/** Writes its files into the sandbox. The links go 1, 2, 3 and back to 1. */
export function writeWalk(box) {
  for (const name of ["walk.json", "walk.hip"])
    box.write(name, fs.readFileSync(new URL(`../data/${name}`, import.meta.url)));
  box.write("links.bin", Buffer.from(new Int32Array([0, 2, 3, 1]).buffer));
}

/** Has the command line upload it, and returns the workload's file as the server holds it. */
export async function uploadWalk(server) {
  writeWalk(server.box);
  await server.output("sweep", server.box.write("upload.json", { workloads: ["walk.json"], space: {} }));
  return (await server.api("/workloads/walk")).file;
}

/** A job that would run for far longer than any test. */
export const LONG_WALK = { workload: "walk", params: { steps: 2e9 } };
