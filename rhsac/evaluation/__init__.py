"""Resampling protocols, the paper's classifier, and the error estimates that they produce."""
