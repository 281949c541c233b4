"""Cross-validated classifiers, the final model, and the models that it is compared with."""
