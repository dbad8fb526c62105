"""Benchmarks of basketry against its peers. Run `python -m bench --help`."""
