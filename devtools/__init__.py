"""What both the tests and the benchmarks use: the real data files, and naive implementations."""
