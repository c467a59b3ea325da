"""Recordings: the engine's raw inputs in one SQLite file, from which everything else is derived."""
