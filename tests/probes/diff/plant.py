#!/usr/bin/python3
"""Plants one regression in each of many generated programs, and asks `vgt diff` for its cause.

    VGT_BUILD=build tests/probes/diff/plant.py [--count=100] [--cg-diff] [--keep=FOLDER]

Each program is built at -O0 and at -O2, every other one with -g. Besides the regression, its new
version has renamed functions, changed inlining, shifted lines and another folder. The status is 1
if `vgt diff`, without options, names fewer than 95% at either level.
"""
import argparse
import collections
import copy
import dataclasses
import json
import os
import pathlib
import random
import re
import shlex
import subprocess
import sys
import tempfile

PLANTS = ["call", "loop", "stride", "allocation", "constructor"]
LEVELS = ["-O0", "-O2"]
REQUIRED_SHARE = 0.95
ATTRIBUTES = {
    "never": "static __attribute__((noinline))",
    "always": "static inline __attribute__((always_inline))",
    "compiler's choice": "static",
    "constructor": "static __attribute__((constructor))",
    "main": "",
}
STEPS = ["x = x * {0} + sink;", "x ^= (x >> 3) + sink + {0};", "sink = x + {0};", "x += sink % {0};"]
SIDE = 128  # of a matrix of longs, whose columns then fall into few sets of the D1


@dataclasses.dataclass
class Function:
    name: str
    inlining: str
    rounds: int  # of its loop, which holds its steps and its looped calls
    steps: list
    looped_calls: list = dataclasses.field(default_factory=list)
    calls: list = dataclasses.field(default_factory=list)
    extra: str = ""
    blank_lines: int = 0

    def source(self):
        def spell(callees):
            return [f"x += {callee.name}(x);" for callee in callees]

        is_entry = self.inlining in ("main", "constructor")
        head = f"int {self.name}(void)" if is_entry else f"long {self.name}(unsigned long x)"
        return "\n".join(
            [""] * self.blank_lines
            + [f"{ATTRIBUTES[self.inlining]} {head}", "{", "unsigned long x = 1;" * is_entry]
            + [f"for (int i = 0; i < {self.rounds}; i++) {{", *self.steps]
            + [*spell(self.looped_calls), "}", *spell(self.calls), self.extra]
            + ["sink = x; return 0;" if is_entry else "return x;", "}"]
        )

    def callees(self):
        """Each with the number of its calls for one of this function's."""
        return [(each, self.rounds) for each in self.looped_calls] + [(each, 1) for each in self.calls]

    def cost(self):
        """A rough number of instructions for one call."""
        own = 5 + self.rounds * (3 + 4 * len(self.steps))
        return own + sum(times * callee.cost() for callee, times in self.callees())


def new_function(rng, name, inlining, rounds):
    steps = [rng.choice(STEPS).format(rng.randrange(3, 99)) for _ in range(rng.randint(1, 4))]
    return Function(name, inlining, rounds, steps)


def generate(rng):
    """Layers of functions that call those below them, callees first and main last."""
    functions, below = [], []
    for layer, (width, most_rounds) in enumerate([(6, 40), (5, 8), (3, 6), (1, 12)]):
        row = []
        for place in range(width):
            inlining = rng.choice(["never", "never", "always", "compiler's choice"])
            row.append(new_function(rng, f"f{layer}_{place}", inlining, rng.randint(2, most_rounds)))
        shared = rng.sample(functions, min(len(functions), width))
        for callee in below + shared:
            caller = rng.choice(row)
            rng.choice([caller.looped_calls, caller.calls]).append(callee)
        functions += row
        below = row
    functions[-1].name = functions[-1].inlining = "main"
    return functions


def call_counts(functions):
    counts = collections.Counter({"main": 1})
    for function in reversed(functions):
        for callee, times in function.callees():
            counts[callee.name] += counts[function.name] * times
    return counts


def matrix_walk(index):
    return f"for (int r = 0; r < {SIDE}; r++) for (int c = 0; c < {SIDE}; c++) x += matrix{index};"


def plant(rng, kind, old, has_debug_information):
    """Returns the new version, the function that was changed, and one that was added or None."""
    counts = call_counts(old)
    size = int(old[-1].cost() * rng.uniform(0.02, 0.2))
    # A stride is planted where it runs seldom, to keep the program short.
    places = [i for i, each in enumerate(old[:-1]) if kind != "stride" or counts[each.name] <= 12]
    place = rng.choice(places)
    if not has_debug_information:
        old[place].inlining = "never"  # or no tool could know its name
    if kind == "stride":
        old[place].extra = matrix_walk("[r][c]")
    new = copy.deepcopy(old)
    culprit, added = new[place], None
    per_call = size // counts[culprit.name]
    if kind == "call":
        added = new_function(rng, "validate", "never", 1 + per_call // 12)
        culprit.calls.append(added)
    elif kind == "loop":
        culprit.rounds += 1 + per_call * culprit.rounds // culprit.cost()
    elif kind == "stride":
        culprit.extra = matrix_walk("[c][r]")
    elif kind == "allocation":
        culprit.extra = f"for (int n = 0; n <= {per_call // 150}; n++) free(block = malloc(24));"
    else:
        culprit = added = new_function(rng, "fill_tables", "constructor", 1 + size // 12)
    return ([added] if added else []) + new, culprit, added


def add_noise(rng, new, culprit, added):
    others = [each for each in new[:-1] if each is not added]
    for function in rng.sample(others, 3):
        function.name = "renamed_" + function.name[::-1]
    for function in rng.sample([each for each in others if each is not culprit], 2):
        function.inlining = "always" if function.inlining == "never" else "never"
    for function in rng.sample(new, 4):
        function.blank_lines = rng.randint(1, 9)


def program_source(functions):
    head = "#include <stdlib.h>\nvolatile unsigned long sink;\nvoid *volatile block;\n"
    head += f"volatile long matrix[{SIDE}][{SIDE}];\n"
    return head + "\n".join(function.source() for function in functions) + "\n"


def run(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


def build(folder, functions, flags):
    """A kept folder is used again, so that scoring a changed `vgt diff` is quick."""
    if not (folder / "trace.vgt").exists():
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "program.c").write_text(program_source(functions))
        run(*shlex.split(os.environ.get("CC", "cc")), *flags, "-o", "program", "program.c", cwd=folder)
        run(VGT, "record", "-q", "--env=clean", "-o", "trace.vgt", "--", "./program", cwd=folder)


def vgt_names_it(folders, new, culprit, added):
    """The path must have the culprit, and go on at most to the call that the culprit makes."""
    diff = json.loads(run(VGT, "diff", "--format=json", *(each / "trace.vgt" for each in folders)))
    total = diff["totals"][diff["metric"]]
    assert sum(cause["change"] for cause in diff["causes"]) + diff["remainder"] == total
    path = diff["causes"][0]["path"]
    real = {function.name for function in new if function.inlining == "never"}
    found = culprit.name in path and not real & set(path[path.index(culprit.name) + 1 : -1])
    return found and (not added or path[-1] == added.name), " > ".join(path)


def cg_diff_names_it(folders, kind, culprit, added):
    """It is told to ignore folders, and for a stride which event to sort by."""
    for folder in folders:
        run("valgrind", "--tool=cachegrind", "--cache-sim=yes", "--D1=32768,8,64",
            "--cachegrind-out-file=cg.out", "./program", cwd=folder)
    difference = folders[1] / "cg.diff"
    difference.write_text(run("cg_diff", "--mod-filename=s/.*\\///", *(each / "cg.out" for each in folders)))
    event = "D1mr" if kind == "stride" else "Ir"
    table = run("cg_annotate", "--auto=no", f"--show={event}", f"--sort={event}", difference)
    first = re.search(r"file:function\n-+\n.*:([^:.\s]+)", table)
    return bool(first) and first[1] in (culprit.name, added and added.name)


def score(seed, work, with_cg_diff, found):
    rng = random.Random(seed)
    kind, has_debug_information = PLANTS[seed % len(PLANTS)], seed % 2 == 0
    old = generate(rng)
    new, culprit, added = plant(rng, kind, old, has_debug_information)
    add_noise(rng, new, culprit, added)
    for level in LEVELS:
        folders = [work / f"{seed}{level}" / name for name in ("before", "after_the_change")]
        for folder, functions in zip(folders, (old, new)):
            build(folder, functions, [level] + ["-g"] * has_debug_information)
        is_found, path = vgt_names_it(folders, new, culprit, added)
        found["vgt diff", level, kind] += is_found
        if not is_found:
            print(f"seed {seed} {level}: planted a {kind} in {culprit.name}, but found {path}")
        if with_cg_diff:
            found["cg_diff", level, kind] += cg_diff_names_it(folders, kind, culprit, added)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--count", type=int, default=100, help="of programs")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--cg-diff", action="store_true", help="score cg_diff on the same pairs")
    parser.add_argument("--keep", metavar="FOLDER", help="leave the programs and traces there")
    options = parser.parse_args()
    found = collections.Counter()
    with tempfile.TemporaryDirectory() as scratch:
        for seed in range(options.first_seed, options.first_seed + options.count):
            score(seed, pathlib.Path(options.keep or scratch).resolve(), options.cg_diff, found)
    for tool in ["vgt diff"] + ["cg_diff"] * options.cg_diff:
        for level in LEVELS:
            parts = ", ".join(f"{kind} {found[tool, level, kind]}" for kind in PLANTS)
            total = sum(found[tool, level, kind] for kind in PLANTS)
            print(f"{tool} {level}: {total} of {options.count} ({parts})")
    worst = min(sum(found["vgt diff", level, kind] for kind in PLANTS) for level in LEVELS)
    return int(worst < REQUIRED_SHARE * options.count)


VGT = pathlib.Path(os.environ.get("VGT_BUILD", "build")).resolve() / "viewer-cli/vgt"

if __name__ == "__main__":
    sys.exit(main())
