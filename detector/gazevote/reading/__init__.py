"""Which text was read and which was skimmed, after the poster of Buscher, Dengel, van Elst and Mittag."""

from gazevote.reading.detect import detect_reading
from gazevote.reading.lines import TextLines
from gazevote.reading.stretches import AoiReading, Reading, Stretch, personal_ratio

__all__ = ["AoiReading", "Reading", "Stretch", "TextLines", "detect_reading", "personal_ratio"]
