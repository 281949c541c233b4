"""Error rates, AUCs and fold changes, with their confidence intervals."""
