"""The paper's claims, and the verdicts on them that the stored results support. Fits no model."""
