// A small file system that a test can really fill: a tmpfs in a mount namespace of the test's own.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { PROGRAM, until } from "./sandbox.js";

/** Why such a test must be skipped here, or false. */
export const NO_DISK =
  spawnSync("unshare", ["-rm", "mount", "-t", "tmpfs", "none", "/mnt"]).status !== 0 && "needs user namespaces";

export async function smallDisk(box, megabytes) {
  const folder = box.path("disk");
  fs.mkdirSync(folder);
  const script = `mount -t tmpfs -o size=${megabytes}m none disk && trap 'exit 0' TERM && echo ready && while sleep 0.2; do :; done`;
  const holder = box.start(["-rm", "sh", "-c", script], { command: "unshare" });
  await until(() => holder.stdout);
  const filler = `/proc/${holder.pid}/root${folder}/filler`;
  const enter = ["nsenter", "-t", `${holder.pid}`, "-U", "-m", "--preserve-credentials", `--wdns=${box.folder}`];
  return {
    /** For startServer. */
    options: { launcher: [...enter, PROGRAM], database: `${folder}/mfmasim.db` },
    fill() {
      try {
        for (const block = Buffer.alloc(1 << 16); ;) fs.appendFileSync(filler, block);
      } catch (error) {
        if (error.code !== "ENOSPC") throw error;
      }
    },
    clear: () => fs.rmSync(filler),
  };
}
