"""Runs the suites that are named as arguments, or all of them."""

import importlib
import pkgutil
import sys

from bench import suites

known = [module.name for module in pkgutil.iter_modules(suites.__path__)]
chosen = sys.argv[1:] or known
if unknown := set(chosen) - set(known):
    sys.exit(f"unknown suites {sorted(unknown)}: choose from {known}")
for name in chosen:
    print(f"## {name}\n", flush=True)
    importlib.import_module(f"bench.suites.{name}").run()
