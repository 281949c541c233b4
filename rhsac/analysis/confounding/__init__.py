"""Technical confounders, the permutation tests that adjust for them, and the verdict."""
