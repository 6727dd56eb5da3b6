"""`mfmasim.connect`, with a server at MFMASIM_SERVER whose token is left to be found."""

import contextlib
import io
import json
import os
import shutil
import unittest

import numpy

import mfmasim
from support import EXAMPLES, TINY, command


class Sweeps(unittest.TestCase):
    def test_rows_are_those_of_runs(self):
        sweep = mfmasim.connect().sweep({"workloads": [TINY], "space": {"mfma.scale": numpy.array([0.5, 1, 2])}})
        with contextlib.redirect_stderr(io.StringIO()) as shown:
            frame = sweep.wait(progress=True).to_pandas()
        self.assertRegex(shown.getvalue(), r"\[#+\] 3 of 3 jobs")
        alone = mfmasim.run(TINY["workload"], params=TINY["params"], set={"mfma.scale": 2})
        self.assertEqual(frame.set_index("mfma.scale")["time_us"][2], alone.metrics["time_us"])
        again = mfmasim.connect(os.environ["MFMASIM_SERVER"]).get(sweep.id)
        self.assertEqual(list(again.to_pandas(where="mfma.scale < 2", sort="-mfma.scale")["mfma.scale"]), [1, 0.5])

    def test_paths_start_at_the_current_folder_and_built_ins_win(self):
        os.mkdir("mine")
        os.mkdir(TINY["workload"])
        shutil.copy(EXAMPLES / "saxpy.hip", "mine")
        shutil.copy(EXAMPLES / "saxpy.json", "mine/workload.json")
        file = {"workloads": [{"workload": "mine", "params": {"n": 64}}, TINY], "space": {}}
        with open("sweep.json", "w") as out:
            json.dump(file, out)
        for given in (file, "sweep.json"):
            rows = mfmasim.connect().sweep(given).wait().rows()
            self.assertEqual([(row["workload"], row["state"]) for row in rows],
                             [("saxpy", "done"), ("mfma-latency", "done")])

    def test_a_quicker_matrix_core_is_ahead_whatever_the_guesses(self):
        file = {"workloads": ["mfma-latency"], "space": {"mfma.scale": [0.5, 2]}, "objectives": {"cycles": "min"}}
        verdict = mfmasim.connect().sweep(file).wait().robustness(designs=[0, 1], draws=2, keys=["area.*", "cu.*"])
        self.assertEqual([design["ahead"] for design in verdict["designs"]], [2, 0])

    def test_a_prediction_is_near_a_run(self):
        sweep = mfmasim.connect().sweep({"workloads": [TINY], "space": {"mfma.scale": [1, 2, 4, 8]}}).wait()
        [answer] = sweep.predict({"mfma.scale": 3})["workloads"]
        alone = mfmasim.run(TINY["workload"], params=TINY["params"], set={"mfma.scale": 3})
        self.assertFalse(answer["simulated"])
        self.assertAlmostEqual(answer["metrics"]["time_us"] / alone.metrics["time_us"], 1, delta=0.04)
        with self.assertRaisesRegex(mfmasim.InputError, "outside the sweep's space"):
            sweep.predict({"mfma.scale": 9})

    def test_a_config_json_stands_for_llm(self):
        os.mkdir("small")
        with open("small/config.json", "w") as out:
            json.dump({"model_type": "llama", "hidden_size": 256, "intermediate_size": 512, "num_hidden_layers": 2,
                       "num_attention_heads": 4, "num_key_value_heads": 2, "vocab_size": 512}, out)
        workload = {"workload": "small/config.json", "params": {"batch": 1, "input": 16, "output": 2}}
        [row] = mfmasim.connect().sweep({"workloads": [workload], "space": {}}).wait().rows()
        self.assertEqual((row["workload"], row["state"]), ("small", "done"))
        self.assertGreater(row["tokens_per_s"], 0)

    def test_errors_keep_the_message(self):
        server = mfmasim.connect()
        with self.assertRaisesRegex(mfmasim.InputError, r"^space.*l2\.sise.*l2\.size"):
            server.sweep({"workloads": [TINY], "space": {"l2.sise": [1]}})
        with self.assertRaisesRegex(mfmasim.InputError, "9999"):
            server.get(9999).wait()
        with self.assertRaisesRegex(mfmasim.Failure, "every job failed"):
            server.sweep({"workloads": ["gemm"], "space": {"lds.size": ["1KiB"]}}).wait()
        with self.assertRaisesRegex(mfmasim.Error, "token"):
            mfmasim.connect(token="0" * 64)

    def test_a_cancelled_sweep_says_so(self):
        slow = {"workloads": [{"workload": "gemm", "params": {"k": 65536}}], "space": {}, "mode": "exact"}
        sweep = mfmasim.connect().sweep(slow).cancel()
        with self.assertRaisesRegex(mfmasim.Failure, "cancelled"):
            sweep.wait()
        self.assertEqual(command("wait", sweep.id).returncode, 1)
        with self.assertWarnsRegex(mfmasim.SimulationWarning, "cancelled"):
            sweep.rows()
