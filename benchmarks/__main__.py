"""python -m benchmarks [NAME...]: every figure beside its peer or baseline and its target."""

import sys
from importlib import import_module

from benchmarks.figures import Figure

GROUPS = {
    "speed": "startup commands api screens reading segmentation viewer rendering streaming "
    "campaigns training filters camera despeckling cascade worklist",
    "quality": "refusals annotating one_click placing outlining",
    "endurance": "big_upload faults file_fuzz api_fuzz memory",
}


def measure(name: str) -> list[Figure]:
    benchmark, figures = import_module(f"benchmarks.{name}"), []
    print(f"\n## {name}: {benchmark.__doc__.splitlines()[0]}", flush=True)
    for figure in benchmark.run():
        print(figure, flush=True)
        figures.append(figure)
    return figures


if __name__ == "__main__":
    names = [name for each in sys.argv[1:] or GROUPS for name in GROUPS.get(each, each).split()]
    missed = [figure for name in names for figure in measure(name) if figure.missed]
    print(f"\n## Targets missed: {len(missed)}", *missed, sep="\n")
