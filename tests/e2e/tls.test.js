// A server that speaks https, with a certificate of the test's own making.
import assert from "node:assert/strict";
import { it } from "node:test";
import { Sandbox } from "./support/sandbox.js";
import { startServer, tinySweep } from "./support/server.js";

function makeCertificate(box, name) {
  const options = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 -subj /CN=${name}
    -addext subjectAltName=IP:127.0.0.1 -keyout ${name}.key -out ${name}.pem`;
  return box.output(options.split(/\s+/), { command: "openssl" });
}

it("clients and workers reach an https server with its CA file, and only with that", async (test) => {
  const box = new Sandbox(test);
  await Promise.all([makeCertificate(box, "ours"), makeCertificate(box, "other")]);
  const args = ["--tls-cert", "ours.pem", "--tls-key", "ours.key"];
  const server = await startServer(box, { args });
  assert.match(server.url, /^https:/);
  await server.output("sweep", box.write("one.json", tinySweep(1)), "--wait", "--ca-file", "ours.pem");
  for (const command of ["sweeps", "worker"])
    for (const trust of [[], ["--ca-file", "other.pem"], ["--ca-file", "missing.pem"]]) {
      const { code, stderr } = await server.command(command, ...trust);
      assert.deepEqual([code, /--ca-file/.test(stderr)], [2, true], stderr);
    }
  assert.match((await box.run(["sweeps", "--server", server.url.replace("https", "http")])).stderr, /speaks https/);
  await server.process.kill("SIGTERM");

  const alone = await startServer(box, { workers: 0, args });
  alone.startWorker("--ca-file", "ours.pem");
  const env = { MFMASIM_CA_FILE: "ours.pem", MFMASIM_SERVER: alone.url };
  await box.output(["sweep", box.write("two.json", tinySweep(2)), "--wait"], { env });

  for (const [wrong, reason] of [
    [["--tls-cert", "ours.pem"], /go together/],
    [["--tls-cert", "ours.pem", "--tls-key", "other.key"], /a certificate and its unencrypted key/],
    [["--tls-cert", "none.pem", "--tls-key", "ours.key"], /--tls-cert: none.pem/],
  ])
    assert.match((await box.run(["serve", "--db", "b.db", "--listen", "127.0.0.1:0", ...wrong])).stderr, reason);
});
