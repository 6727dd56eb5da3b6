// `make install` and `make deb` in a clone of this repository, which is gone by the time that they are used.
import assert from "node:assert/strict";
import path from "node:path";
import { it } from "node:test";
import { pathToFileURL } from "node:url";
import { openSandbox, shell, useInstallation } from "./installation.js";

it("installs from a clone of a git URL, and needs nothing of the clone", async (test) => {
  const box = openSandbox(test);
  const staged = box.path("staged tree");
  await shell(
    box,
    `unset MAKEFLAGS MAKELEVEL
     git clone --quiet "$URL" clone
     (umask 077 && make -C clone install PREFIX="$PWD/prefix")
     make -C clone install DESTDIR="$STAGED" PREFIX=/opt
     diff -r prefix "$STAGED/opt"
     make -C clone uninstall DESTDIR="$STAGED" PREFIX=/opt
     make -C clone deb
     dpkg-deb --extract clone/build/mfmasim.deb package
     rm -rf clone`,
    { URL: pathToFileURL(path.resolve()).href, STAGED: staged },
  );
  assert.equal(await shell(box, `find "staged tree" -type f -o -name "mfmasim*"`), "");
  await test.test("make install", (inner) => useInstallation(inner, box.path("prefix")));
  await test.test("make deb", (inner) => useInstallation(inner, box.path("package/usr")));
});
