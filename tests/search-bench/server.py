"""A real server for the benchmarks in this folder."""

import contextlib
import json
import os
import re
import subprocess
import urllib.parse
import urllib.request


class Server:
    def __init__(self, process):
        self.pid = process.pid
        link = next(filter(None, (re.search(r"(http:\S+)/#token=(\S+)", line) for line in process.stdout)))
        self.url, self.token = link[1], urllib.parse.unquote(link[2])

    def open(self, path, body=None, **query):
        data = None if body is None else json.dumps(body).encode()
        url = f"{self.url}/api/v1{path}?{urllib.parse.urlencode(query, quote_via=urllib.parse.quote)}"
        request = urllib.request.Request(url, data, {"Authorization": f"Bearer {self.token}"})
        return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request)

    def api(self, path, body=None, **query):
        with self.open(path, body, **query) as reply:
            return json.load(reply)

    def run(self, sweep_file):
        sweep = self.api("/sweeps", sweep_file)
        while sweep["state"] != "done":
            sweep = self.api(f"/sweeps/{sweep['id']}", wait=60)
        return sweep


@contextlib.contextmanager
def serve(program, folder, *options):
    os.makedirs(folder, exist_ok=True)
    command = [program, "serve", "--db", f"{folder}/store.db", "--listen", "127.0.0.1:0", "--nice", "0", *options]
    with open(f"{folder}/log", "w") as log:
        process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True)
    try:
        yield Server(process)
    finally:
        process.terminate()
        process.wait()
