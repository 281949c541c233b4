"""Figures that only the book draws. Those that reports also use are in :mod:`rhsac.plots`."""
