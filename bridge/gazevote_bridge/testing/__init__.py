"""Test a site with synthetic gaze, through a real bridge, browser and extension."""

from gazevote_bridge.engine.settings import Settings
from gazevote_bridge.testing.rig import Rig, TrialVerdict, launch
from gazevote_bridge.viewer import Eye, Viewer

__all__ = ["Eye", "Rig", "Settings", "TrialVerdict", "Viewer", "launch"]
