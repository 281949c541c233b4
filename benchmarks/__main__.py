"""Print every ratio from one run: ``python -m benchmarks [PART ...] [--store]``."""

import argparse
import importlib
import json
import os
import platform
from importlib.metadata import version
from pathlib import Path

PARTS = [
    "sweep",
    "fit",
    "selectors",
    "compact",
    "panel",
    "enrichment",
    "scaling",
    "interfaces",
    "analysis",
]
RESULTS_PATH = Path(__file__).parents[1] / "book" / "reference" / "speed.json"


def get_processor_name() -> str:
    cpu_info = Path("/proc/cpuinfo")
    lines = cpu_info.read_text().splitlines() if cpu_info.exists() else []
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    return names[0] if names else platform.processor()


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--store", action="store_true", help="store a whole run in the book")
    arguments = parser.parse_args()
    if set(arguments.parts) - set(PARTS) or (arguments.store and arguments.parts):
        parser.error(f"name some of {', '.join(PARTS)}, or use --store to run them all")
    if not Path(os.environ.get("RHSAC_DATA", ""), "prepared").is_dir():
        parser.error("RHSAC_DATA must name the data directory that holds the prepared tables")

    # One core for every library, which must be set before any of them is imported.
    for library in ("OMP", "OPENBLAS", "MKL", "NUMBA", "RAYON"):
        os.environ[f"{library}_NUM_THREADS"] = "1"
    os.environ |= {"POLARS_MAX_THREADS": "1", "TQDM_DISABLE": "1"}

    rows = []
    for part in arguments.parts or PARTS:
        for row in importlib.import_module(f"benchmarks.{part}").measure_ratios():
            bound = "at most" if row.is_upper_bound else "at least"
            line = f"{row.ratio:9.2f}  {row.description}, against {row.baseline}"
            if row.met is not None:
                line += f" ({bound} {row.target:g}: {'met' if row.met else 'MISSED'})"
            print(line, flush=True)
            rows.append({"part": part, **row._asdict(), "ratio": row.ratio, "met": row.met})
    if arguments.store:
        packages = {name: version(name) for name in ("numpy", "numba", "scikit-learn")}
        record = {
            "hardware": f"{get_processor_name()}, {os.cpu_count()} cores, {platform.system()}",
            "versions": {"Python": platform.python_version(), **packages},
            "ratios": rows,
        }
        RESULTS_PATH.write_text(json.dumps(record, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
