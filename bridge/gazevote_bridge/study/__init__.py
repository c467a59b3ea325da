"""Runs a study that one TOML file describes, and makes its tables."""
