"""What `make bench` runs. `python -m benchmarks.everything --help` lists its parts."""
