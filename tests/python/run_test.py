"""`mfmasim.run` must say what the command says."""

import json
import os
import signal
import unittest
from unittest.mock import patch

import numpy

import mfmasim
from support import EXAMPLES, command, ends, printed, start_script


class Run(unittest.TestCase):
    def test_gives_what_the_command_prints(self):
        result = mfmasim.run("stream", gpu="mi210", set={"l2.size": "2MiB", "hbm.latency": numpy.int64(500)},
                             params={"n": 4096}, mode="exact")
        wanted = printed("run", "stream", "--gpu=mi210", "--set=l2.size=2MiB", "--set=hbm.latency=500",
                         "--param=n=4096", "--mode=exact", "--json")
        self.assertEqual(result.json, wanted)
        self.assertEqual((result.config["l2.size"], result.metrics), (2 << 20, wanted["metrics"]))
        row = result.to_pandas().iloc[0]
        self.assertEqual((row["time_us"], row["param.n"], row["gpu"]), (wanted["metrics"]["time_us"], 4096, "mi210"))
        self.assertEqual(list(result.launches.to_pandas()["kernel"]), [each["kernel"] for each in wanted["launches"]])

    def test_takes_paths(self):
        self.assertIs(mfmasim.run(EXAMPLES / "saxpy.json", params={"n": 100}, verify=True, dump={"y": "y.npy"})
                      .verified, True)
        self.assertEqual(numpy.load("y.npy").size, 100)

    def test_errors_keep_the_message(self):
        for kind, key, value in ((mfmasim.InputError, "l2.sise", 1), (mfmasim.Failure, "lds.size", "1KiB")):
            with self.assertRaises(kind) as caught:
                mfmasim.run("gemm", set={key: value})
            self.assertEqual(f"mfmasim: {caught.exception}\n", command("run", "gemm", f"--set={key}={value}").stderr)

    def test_refuses_what_is_no_path(self):
        with self.assertRaisesRegex(mfmasim.InputError, "^workload: must be a name or a path, not of type dict$"):
            mfmasim.run({"model_type": "llama"})

    def test_gives_a_models_parts_and_phases_as_frames(self):
        with open("config.json", "w") as file:
            json.dump({"model_type": "llama", "hidden_size": 512, "intermediate_size": 1024, "num_hidden_layers": 2,
                       "num_attention_heads": 8, "vocab_size": 2048}, file)
        result = mfmasim.run("config.json", params={"input": 16, "output": 2})
        parts, phases = result.parts.to_pandas(), result.phases.to_pandas()
        self.assertEqual((result.parts, list(phases["name"])), (result.json["parts"], ["prefill", "decode"]))
        self.assertIn(512, list(parts["param.k"]))
        for frame in (parts, phases):
            self.assertAlmostEqual(frame["time_us"].sum() / result.metrics["time_us"], 1)

    def test_warnings_are_pythons(self):
        with self.assertWarnsRegex(mfmasim.SimulationWarning, "hbm.read_efficiency") as caught:
            mfmasim.run("stream", set={"hbm.read_efficiency": 0.5}, params={"n": 4096})
        self.assertEqual(caught.filename, __file__)

    def test_says_where_it_looked_for_the_program(self):
        for environment, message in (({"MFMASIM": "/no/such"}, "/no/such"), ({"MFMASIM": "", "PATH": "/no"}, "PATH")):
            with patch.dict(os.environ, environment), self.assertRaisesRegex(mfmasim.Error, message):
                mfmasim.run("gemm")

    def test_shows_progress_and_an_interrupt_ends_the_program(self):
        script, child = start_script("import mfmasim; mfmasim.run('gemm', mode='exact', threads=1, progress=True, "
                                     "params=dict(m=8192, n=8192, k=8192))")
        script.send_signal(signal.SIGINT)
        self.assertIn(b"KeyboardInterrupt", script.communicate()[1])
        self.assertTrue(ends(child))
