"""What any estimator may use to tune itself: cross-validation, calibration and imputation."""
