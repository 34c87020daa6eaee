"""Benchmarks of the command line beside its peers. Run `make bench`."""
