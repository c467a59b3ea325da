"""From files of gaze to analysed trials, which the result tables and the report are made of."""

from gazevote_bridge.analysis.inputs import find_files
from gazevote_bridge.analysis.model import AnalysedTrial, Options, Quality
from gazevote_bridge.analysis.pipeline import analyse

__all__ = ["AnalysedTrial", "Options", "Quality", "analyse", "find_files"]
