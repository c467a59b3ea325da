"""Tables in and out: one tolerant reader, one safe writer, and a module for each format of gaze."""

import logging

notes = logging.getLogger("gazevote.files")
"""For what a person should know of their files, but that doesn't stop the work."""
