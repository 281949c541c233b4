"""Locating and downloading public files."""
