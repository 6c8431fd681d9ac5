"""The tables of docs/fidelity.md."""

import json
import statistics
from collections.abc import Callable
from itertools import permutations

from fidelity_runs import ROOT, SEEDS, Run, broker_start, compare
from fidelity_verdicts import OUTCOMES, Cell, Json, agrees, cells, figures_agree, figures_of, foretells, with_live

PAGE = ROOT / "docs/fidelity.md"
BEGIN, END = "<!-- scripts/fidelity writes from here -->", "<!-- to here -->"

Results = list[tuple[Run, Json | None]]


def row(run: Run, comparison: Json | None) -> str:
    shown = (
        [str(cell) for cell in cells(comparison["metrics"], run.fault_at)]
        if comparison
        else ["**did not run**", "", "", "", ""]
    )
    return "| " + " | ".join([run.name, run.replicator, *shown]) + " |"


def score(title: str, results: Results, passes: Callable[[Cell], bool]) -> str:
    judged = [cells(comparison["metrics"], run.fault_at) for run, comparison in results if comparison]
    counts = []
    for column in zip(*judged, strict=True):
        verdicts = [passes(cell) for cell in column if cell.agrees is not None]
        counts.append(f"{sum(verdicts)} of {len(verdicts)}")
    whole = sum(all(cell.agrees is None or passes(cell) for cell in line) for line in judged)
    return "| " + " | ".join([title, *counts, f"{whole} of {len(results)}"]) + " |"


def odds_of_agreeing(run: Run, metrics: Json) -> float:
    """For an exact model, whose live run would be just one more seed."""
    return statistics.mean(agrees(with_live(metrics, figures_of(metrics, seed)), run.fault_at) for seed in range(SEEDS))


def counts_outside(results: Results) -> list[str]:
    outcomes = [
        (run, word, done["metrics"][f"dr.{name}"]) for run, done in results if done for name, word in OUTCOMES.items()
    ]
    occurred = [(run, word, metric) for run, word, metric in outcomes if metric["live"]]
    rows = [
        f"| {run.name} | {run.replicator} | {word} | **{metric['live']}** | {metric['low']}-{metric['high']} |"
        for run, word, metric in occurred
        if not metric["in_spread"]
    ]
    heading = f"Of {len(occurred)} live counts of an outcome that are not 0, {len(rows)} lie outside the seeds' spread."
    table = ["| Run | Replicator | Outcome | Live | Seeds |", "|---|---|---|---|---|", *rows, ""]
    return [heading, "", *(table if rows else [])]


def summary(sets: dict[str, Results]) -> list[str]:
    uncalibrated = [(run, done and compare(run, [])) for run, done in sets["All"]]
    by_chance = sum(1 - odds_of_agreeing(run, done["metrics"]) for run, done in sets["All"] if done)
    return [
        "| Runs that agree | Outcomes | Throughput | Time to failure | `rpo_max` | Recovery | All five |",
        "|---|---|---|---|---|---|---|",
        *(score(title, results, lambda cell: bool(cell.agrees)) for title, results in sets.items()),
        score("All, with default costs and hosts", uncalibrated, lambda cell: bool(cell.agrees)),
        score("All, by the nearest seed", sets["All"], lambda cell: bool(cell.agrees or cell.nearest)),
        "",
        f"By chance alone {by_chance:.1f} runs would miss: that is the mean, with each seed in place of the live run.",
        "",
        *counts_outside(sets["All"]),
    ]


def section(title: str, results: Results) -> list[str]:
    return [
        f"### {title}",
        "",
        "| Run | Replicator | Outcomes | Throughput, kB/s | Time to failure, s | `rpo_max`, s | Recovery, s |",
        "|---|---|---|---|---|---|---|",
        *(row(run, comparison) for run, comparison in results),
        "",
    ]


def live_draws(run: Run) -> list[Json]:
    stored = [json.loads(draw.stored.read_text())["metrics"] for draw in run.draws if draw.stored.exists()]
    return [figures_of({name: {"live": value} for name, value in metrics.items()}) for metrics in stored]


def repeated(results: Results) -> list[str]:
    rows, pairs, by_median, by_any = [], [], [], []
    for run, comparison in results:
        if run.times == 1 or not comparison:
            continue
        metrics, draws = comparison["metrics"], live_draws(run)
        seeds = [figures_of(metrics, seed) for seed in range(SEEDS)]
        median = [figures_agree(with_live(metrics, draw), run.fault_at) for draw in draws]
        some = [any(foretells(seed, draw, run.fault_at) for seed in seeds) for draw in draws]
        pairs += [foretells(one, other, run.fault_at) for one, other in permutations(draws, 2)]
        by_median += median
        by_any += some
        live = ", ".join(f"{stall:.2f}" for stall in sorted(draw["dr.rpo_max"] for draw in draws))
        spread = " / ".join(f"{metrics['dr.rpo_max'][which]:.2f}" for which in ("low", "sim", "high"))
        rows.append(f"| {run.name} | {run.replicator} | {live} | {spread} | {sum(median)} | {sum(some)} |")
    if not pairs:
        return []
    return [
        "### Planned moves, repeated",
        "",
        f"One live run foretells another of the same scenario in {sum(pairs)} of {len(pairs)} ordered pairs.",
        f"The median seed foretells {sum(by_median)} of these {len(by_median)} runs, and some seed {sum(by_any)}.",
        "",
        "| Run | Replicator | Live `rpo_max`, s | Least / median / most of the seeds | By the median | By some seed |",
        "|---|---|---|---|---|---|",
        *rows,
        "",
    ]


def setting(results: Results) -> str:
    versions = {str(version) for _, done in results if done for version in done["versions"].values()}
    names = sorted(version if "-" in version else f"Kafka {version}" for version in versions)
    machine = " and ".join(sorted({run.machine_note.read_text() for run, done in results if done}))
    starts = f"{broker_start('mirror')} s to start beside a mirror, and {broker_start('cdc')} s beside `cdc`"
    return f"Run with {', '.join(names)}, on {machine}.\nA broker took {starts}."


def write_page(results: Results) -> None:
    sets = {
        "Held out": [result for result in results if result[0].held_out],
        "Open to fitting": [result for result in results if not result[0].held_out],
    }
    lines = [BEGIN, "", setting(results), "", *summary({**sets, "All": results})]
    for title, members in sets.items():
        lines += section(title, members)
    lines += repeated(results)
    before, _, rest = PAGE.read_text().partition(BEGIN)
    PAGE.write_text(before + "\n".join(lines) + "\n" + END + rest.partition(END)[2])
