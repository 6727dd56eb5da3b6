"""Plots llm-batches.sweep.json's price against time for a token, and llm-designs.sweep.json's price of each design.

usage: llm.py BATCHES_CSV DESIGNS_CSV PLOT
"""
import csv
import sys

import matplotlib.pyplot as plt
from matplotlib.axes import Axes

Row = dict[str, str]

MODELS = {"llama_usd": "Llama 3.1 70B", "deepseek_usd": "DeepSeek-V3"}
BASELINE = "-1"
GIB = 2**30
GOAL_MS = 20
PRICE = "USD a million output tokens"


def read_rows(path: str) -> list[Row]:
    with open(path, newline="") as file:
        return [row for row in csv.DictReader(file) if row["state"] == "done"]


def draw_batches(panel: Axes, rows: list[Row]) -> None:
    for tp in sorted({int(row["param.tp"]) for row in rows}):
        line = sorted((float(row["tpot_ms"]), float(row["usd_per_million_tokens"]))
                      for row in rows if int(row["param.tp"]) == tp)
        panel.plot(*zip(*line), marker="o", label=f"tp = {tp}")
    panel.axvline(GOAL_MS, color="0.3", linewidth=0.8)
    panel.set(title="Llama 3.1 70B on the stock MI300X,\nat batches of 1 to 128", xlabel="ms a token", ylabel=PRICE,
              yscale="log")
    panel.legend()


def name(row: Row) -> str:
    return (f"{row['hbm.stacks']} x {row['hbm.generation'].upper()}, {int(row['hbm.size']) // GIB} GiB, "
            f"links {row['link.gb_per_s']}, {row['chip.cus_per_xcd']} CUs an XCD")


def draw_designs(panel: Axes, model: str, stock: Row, rows: list[Row]) -> None:
    prices = [float(row[model]) for row in rows]
    colours = ["tab:blue" if price < float(stock[model]) else "tab:gray" for price in prices]
    panel.bar_label(panel.barh([name(row) for row in rows], prices, color=colours), fmt="%.2f", padding=3)
    panel.axvline(float(stock[model]), color="0.3", linewidth=0.8, zorder=0)
    panel.set(title=f"{MODELS[model]} at {GOAL_MS} ms a token;\nthe line is stock", xlabel=PRICE)
    panel.margins(x=0.2)
    panel.invert_yaxis()


def main(batches: str, designs: str, plot: str) -> None:
    by_design = {row["design"]: row for row in read_rows(designs)}
    stock = by_design.pop(BASELINE)
    rows = sorted(by_design.values(), key=lambda row: float(row["llama_usd"]))
    figure, (first, *others) = plt.subplots(1, 1 + len(MODELS), figsize=(13, 4.6), layout="constrained")
    draw_batches(first, read_rows(batches))
    for panel, model in zip(others, MODELS):
        draw_designs(panel, model, stock, rows)
    others[-1].set_yticklabels([])
    with plt.rc_context({"svg.fonttype": "none", "svg.hashsalt": "llm"}):
        figure.savefig(plot, metadata={"Date": None, "Creator": None} if plot.endswith(".svg") else None)


main(*sys.argv[1:])
