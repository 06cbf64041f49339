"""Counts the conformance suite's results, more strictly than the suite does.

The suite lets a warning pass, ignores a failure that it does not score, and ticks some features that are absent.

usage: tally.py SUITE_PACKAGE RESULTS CALLS_URL
"""

import json
import re
import sys
import tomllib
from collections import Counter
from pathlib import Path
from urllib.request import urlopen

HERE = Path(__file__).parent
SCENARIOS = tomllib.loads((HERE / "scenarios.toml").read_text())
ROUTES = ["toolfix", "fall-through", "rmcp"]
# The first one's scenario reads only the list, and no scenario has a ticket.
NEVER_CALLED = {"json_schema_2020_12_tool", "wait_for_result"}


def results(folder):
    for file in sorted(folder.glob("*/checks.json")):
        yield re.fullmatch(r"server-(.+)-\d{4}-\d\d-\d\dT.+", file.parent.name)[1], json.loads(file.read_text())


def flaws(checks):
    if not any(check["status"] == "SUCCESS" for check in checks):
        yield "nothing was checked"
    for check in checks:
        if check["status"] in ("FAILURE", "WARNING"):
            yield f"{check['id']}: {check.get('errorMessage')}"
        elif SCENARIOS["evidence"].get(check["id"], "") not in json.dumps(check.get("details")):
            yield f"{check['id']} passed without the feature"


def tally(suite, run, server, revision):
    baseline = re.findall(r"^  - (\S+)", (HERE / f"baseline-{revision}.yml").read_text(), re.MULTILINE)
    unscored = re.findall(r"^  - scenario: (\S+)", (suite / f"requirements/{revision}.yaml").read_text(), re.MULTILINE)
    counts = {"scored": Counter(), "not scored": Counter()}
    for name, checks in results(run / f"{server}-{revision}"):
        route = next((route for route in ROUTES if name in SCENARIOS[route]), None)
        if name in baseline or name in SCENARIOS["empty"]:
            route = "not passed"
        elif route is None:
            yield f"{server} {revision} {name} is in neither the baseline nor scenarios.toml"
        else:
            yield from (f"{server} {revision} {name}: {flaw}" for flaw in flaws(checks))
        counts["not scored" if name in unscored else "scored"][route] += 1
    if not counts["scored"]:
        yield f"{server} {revision} has no results"
    for group, count in counts.items():
        parts = ", ".join(f"{count[route]} {route}" for route in [*ROUTES, "not passed"])
        print(f"  {server} {revision}, {count.total()} {group}: {parts}")


def main(suite, run, calls_url):
    problems = []
    for server in ("alone", "mounted"):
        for revision in ("2026-07-28", "2025-11-25"):
            problems += tally(suite, run, server, revision)
    with urlopen(calls_url) as response:
        idle = {tool for tool, calls in json.load(response).items() if calls == 0} - NEVER_CALLED
    problems += [f"{tool} was never called" for tool in sorted(idle)]
    return "\n".join(problems) or None


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3]))
