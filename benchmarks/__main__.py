import sys
from importlib import import_module

NAMES = ["reading", "segmentation", "upload", "rendering", "streaming"]
NAMES += ["campaigns", "annotating", "training", "filters", "camera", "viewer", "one_click"]
NAMES += ["worklist", "big_upload", "faults", "api_fuzz", "file_fuzz"]
NAMES += ["despeckling", "placing", "outlining"]

if __name__ == "__main__":
    for name in sys.argv[1:] or NAMES:
        print(f"\n## {name}", flush=True)
        import_module(f"benchmarks.{name}").run()
