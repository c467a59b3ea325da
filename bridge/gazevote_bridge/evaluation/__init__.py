"""Results against what people said was relevant: tables and plots."""

from gazevote_bridge.evaluation.labelled import Labelled, Results, read_results
from gazevote_bridge.evaluation.tables import Evaluation, evaluate

__all__ = ["Evaluation", "Labelled", "Results", "evaluate", "read_results"]
