"""What will this replication set-up do, at this load, when this breaks?

>>> import mirrorlab as ml
>>> scenario = ml.load("broker-crash").set({"wan.rtt": "140 ms"})
>>> ml.run(scenario, seed=1).metrics["dr.lost"]
0
"""

# It comes first, so that a missing library gets its advice and not the loader's error.
from mirrorlab._native import __version__  # isort: skip

from mirrorlab._boundary import Boundary, boundary
from mirrorlab._budget import Budget, budget
from mirrorlab._calibrate import Calibration, calibrate
from mirrorlab._check import Check, check
from mirrorlab._command import Answer
from mirrorlab._compare import Comparison, compare
from mirrorlab._errors import InputError, MirrorlabError, MirrorlabWarning, RunError
from mirrorlab._init import Draft, init
from mirrorlab._plan import Estimate, Plan, estimate, plan
from mirrorlab._result import Result
from mirrorlab._run import run
from mirrorlab._scenario import Scenario, load, scenarios
from mirrorlab._sweep import sweep
from mirrorlab._sweep_plots import plot_heatmap, plot_lines

__all__ = [
    "Answer",
    "Boundary",
    "Budget",
    "Calibration",
    "Check",
    "Comparison",
    "Draft",
    "Estimate",
    "InputError",
    "MirrorlabError",
    "MirrorlabWarning",
    "Plan",
    "Result",
    "RunError",
    "Scenario",
    "__version__",
    "boundary",
    "budget",
    "calibrate",
    "check",
    "compare",
    "estimate",
    "init",
    "load",
    "plan",
    "plot_heatmap",
    "plot_lines",
    "run",
    "scenarios",
    "sweep",
]
