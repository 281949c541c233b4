"""The saved model: its scores, file formats, feature matching and checks."""

lazy from rhsac.analysis.model.predictor import Model, read_model

__all__ = ["Model", "read_model"]
