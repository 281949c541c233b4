"""Atomic files, locked output directories with their manifests, and CSV."""
