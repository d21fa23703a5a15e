"""Run many seeds: python -m tests.simulation --seeds 1000. With one seed, it also prints all that happened."""

import argparse
import shutil
import sys
import tempfile
from contextlib import nullcontext
from pathlib import Path

from tests.simulation.faults import FAULTS
from tests.simulation.run import simulate
from webie.store import open_store

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--seeds", type=int, default=1000)
parser.add_argument("--first", type=int, default=0)
parser.add_argument("--fault", choices=FAULTS, help="put this fault back, to see that it is caught")
arguments = parser.parse_args()
breaches = 0
with tempfile.TemporaryDirectory() as scratch, FAULTS[arguments.fault]() if arguments.fault else nullcontext():
    Path(scratch, "empty").mkdir()
    open_store(f"sqlite:///{scratch}/empty/webie.db").close()
    for seed in range(arguments.first, arguments.first + arguments.seeds):
        folder = shutil.copytree(Path(scratch, "empty"), Path(scratch, str(seed)))
        simulation = simulate(seed, folder)
        shutil.rmtree(folder)
        if arguments.seeds == 1:
            print("\n".join(simulation.story))
        if simulation.breach:
            breaches += 1
            print(f"seed {seed}: {simulation.breach}", flush=True)
            if arguments.fault:
                break
print(f"{breaches} breaches in {seed + 1 - arguments.first} seeds")
sys.exit(breaches > 0)
