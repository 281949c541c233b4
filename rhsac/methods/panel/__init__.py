"""The zero-sum panel: its estimator, candidates, search and calibration."""
