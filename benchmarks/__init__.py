"""Measurements, each with its peer or floor in the same run."""
