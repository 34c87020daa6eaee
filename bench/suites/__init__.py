"""Each module is a suite: its `run()` prints the Markdown tables of one section of docs/benchmarks.md."""
