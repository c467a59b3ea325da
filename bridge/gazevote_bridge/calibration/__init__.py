"""Calibration, validation and the drift check. The page shows the dots; all else is decided here."""
