// A real Slurm of two nodes on loopback, run from a folder of its own by whoever runs the tests.
import assert from "node:assert/strict";
import crypto from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import { Sandbox, until } from "./sandbox.js";

const NODES = ["one", "two"];

export async function freePorts(count) {
  const servers = Array.from({ length: count }, () => net.createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

function configuration(folder, [controllerPort, ...nodePorts]) {
  const user = os.userInfo().username;
  const node = (name, i) => `NodeName=${name} NodeHostname=localhost NodeAddr=127.0.0.1 Port=${nodePorts[i]} CPUs=2`;
  return `ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=${controllerPort}
SlurmUser=${user}
SlurmdUser=${user}
AuthInfo=socket=${folder}/munge.socket
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation=${folder}
SlurmdSpoolDir=${folder}/%n
SlurmctldPidFile=${folder}/slurmctld.pid
SlurmdPidFile=${folder}/%n.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SlurmdParameters=config_overrides
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
MessageTimeout=60
MailProg=/bin/true
${NODES.map(node).join("\n")}
PartitionName=all Nodes=ALL Default=YES
`;
}

export class Cluster {
  box = new Sandbox();
  env = { SLURM_CONF: this.box.path("slurm.conf") };
  daemons = [];

  daemon(name, ...args) {
    this.daemons.unshift(this.box.start(args, { command: `/usr/sbin/${name}`, env: this.env }));
  }

  untilUp(look) {
    return until(() => {
      for (const { over, stderr } of this.daemons) assert.ok(!over, stderr);
      return look();
    });
  }

  async start() {
    const { folder } = this.box;
    fs.writeFileSync(this.box.path("munge.key"), crypto.randomBytes(128), { mode: 0o600 });
    this.box.write("slurm.conf", configuration(folder, await freePorts(1 + NODES.length)));
    const files = ["key", "pid", "seed"].map((kind) => `--${kind}-file=${folder}/munge.${kind}`);
    this.daemon("munged", "--foreground", "--force", `--socket=${folder}/munge.socket`, ...files);
    await this.untilUp(() => fs.existsSync(this.box.path("munge.socket")));
    this.daemon("slurmctld", "-D");
    for (const name of NODES) this.daemon("slurmd", "-D", "-N", name);
    await this.untilUp(async () => (await this.output("sinfo", "--noheader", "--format=%t")) === "idle\n");
  }

  output(command, ...args) {
    return this.box.output(args, { command, env: this.env });
  }

  /** Jobs in the given states, oldest first. */
  async jobs(states = "pending,running,completing") {
    const text = await this.output("squeue", "--noheader", `--states=${states}`, "--sort=i", "--format=%i %T %N");
    const lines = text.split("\n").filter(Boolean);
    return lines.map((line) => line.split(" ")).map(([id, state, node]) => ({ id, state, node }));
  }

  untilEmpty() {
    return until(async () => (await this.jobs()).length === 0);
  }

  async stop() {
    if (this.daemons.every(({ over }) => !over)) {
      await this.output("scancel", "--partition=all");
      await this.untilEmpty();
    }
    for (const daemon of this.daemons) await daemon.kill("SIGTERM");
    await this.box.close();
  }
}
