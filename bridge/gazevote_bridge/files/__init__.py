"""Tables in and out: one tolerant reader, one safe writer, and a module for each format of gaze."""
