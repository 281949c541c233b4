"""Compact RH-SAC: its estimator, and the kernels under it."""
