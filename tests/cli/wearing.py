"""Simulated wear of a few tools, for the tests of the blend, the filter, explanations and costs."""

import random

from live import LiveTest

HEADER = ["tool", "cut", "force", "sound", "noise", "alloy", "wear"]
PROBLEM = ["--formula", "wear ~ force + sound + noise + alloy", "--group", "tool", "--order", "cut"]


def wearing_tools(seed, count, cuts=60):
    """The force rises with wear and the sound falls, each with an offset for the tool and some noise."""
    draw = random.Random(seed)
    rows = []
    for tool in range(count):
        speed, offset = draw.uniform(0.8, 1.4), draw.gauss(0, 6)
        alloy = draw.choice(["steel", "brass"])
        for cut in range(cuts):
            wear = round(20 + 100 * speed * (cut / cuts) ** 1.5, 2)
            force = round(100 + offset + wear + draw.gauss(0, 5), 2)
            sound = round(50 - (wear + offset) / 4 + draw.gauss(0, 3), 2)
            rows.append([f"t{tool}", cut, force, sound, round(draw.random(), 3), alloy, wear])
    return rows


def by_tool(rows, column):
    tools = {}
    for row in rows:
        tools.setdefault(row["tool"], []).append(float(row[column]))
    return list(tools.values())


class WearTest(LiveTest):
    def setUp(self):
        super().setUp()
        self.write("train.csv", [HEADER, *wearing_tools(1, 10)])
        self.write("new.csv", [HEADER, *wearing_tools(2, 4)])

    def fit(self, model, *options, problem=PROBLEM, ranks=None):
        arguments = ["train.csv", *problem, "--model", model, "--no-report", *options]
        return self.succeed("train", *arguments, "--out", "run", "--force", ranks=ranks)

    def tune(self, *options, out="study", ranks=None):
        self.said = self.succeed(
            "tune", "train.csv", *PROBLEM, *options, "--out", out, "--force", ranks=ranks
        )
        return self.read_json(f"{out}/results.json")

    def scored(self, *options, command="predict", data="new.csv", ranks=None):
        done = self.succeed(command, "run", data, *options, "--out", "scored.csv", "--force", ranks=ranks)
        self.said = done.stderr
        return self.read_csv("scored.csv")

    def streamed(self, *options, data="new.csv"):
        return self.pipe((self.folder / data).read_bytes(), *options)[0]
