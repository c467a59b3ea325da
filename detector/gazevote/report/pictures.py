"""The pictures in a report: a recording's screenshots, and the stimuli of imported gaze."""

import io
import re
from base64 import b64encode
from pathlib import Path

from PIL import Image, ImageOps

from gazevote.errors import UserError, notes
from gazevote.page_history import Box
from gazevote.record import TrialRecord

MAX_BYTES = 40_000_000
"""Past this, only a page that has no picture yet gets any, and past twice this, none does."""
_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".gif", ".webp", ".tif", ".tiff")
_UNREADABLE = (OSError, ValueError, Image.DecompressionBombError)
_MAX_WIDTH_PX = 2560
_SIGN_RED = (197, 34, 31)


class Pictures:
    def __init__(self, stimuli: Path | None) -> None:
        self.urls: list[str] = []
        self.left_out = 0
        """How many trials lost their pictures to the limit."""
        self.stimulus_files = [] if stimuli is None else _find_pictures(stimuli)
        self._folder = stimuli
        self._by_name = {
            name.casefold(): path for path in reversed(self.stimulus_files) for name in (path.stem, path.name)
        }
        self._stimuli: dict[Path, tuple[int, Box]] = {}
        self._without_stimulus: dict[str, None] = {}
        self._pictured_pages: set[str] = set()
        self._bytes = 0

    def screenshots(self, record: TrialRecord, page: str) -> dict[int, int]:
        """By a screenshot's index, its index in `urls`."""
        screenshots = record.recorded.screenshots if record.recorded else []
        if not screenshots or not self._has_room(page):
            return {}
        found = {}
        for at, (box, jpeg) in enumerate(screenshots):
            try:
                found[at] = self._add(_page_only(Image.open(io.BytesIO(jpeg), formats=["JPEG"]), box), 75)
            except _UNREADABLE:
                notes.warning(f"A screenshot of {page} is damaged, and is left out.")
        return found

    def stimulus(self, record: TrialRecord, page: str) -> tuple[int, Box] | None:
        """Its index in `urls`, and where it lay."""
        if self._folder is None:
            return None
        names = (re.split(r"[/\\]", name)[-1].casefold() for name in (record.media, without_repeat(record)))
        spellings = [each for name in names for each in (name, name.rpartition(".")[0])]
        if not (path := next((self._by_name[each] for each in spellings if each in self._by_name), None)):
            self._without_stimulus[page] = None
            return None
        if path not in self._stimuli:
            if not self._has_room(page):
                return None
            image = _on_white(path)
            self._stimuli[path] = self._add(image, 90), (0, 0, *image.size)
        index, own_box = self._stimuli[path]
        return index, record.media_box or own_box

    def tell(self) -> None:
        if names := list(self._without_stimulus):
            more = f" and {len(names) - 5:,} more" if len(names) > 5 else ""
            notes.warning(
                f"{self._folder} has no picture for {', '.join(map(repr, names[:5]))}{more}. "
                "Name each picture as its trial, or as the file's media."
            )

    def _has_room(self, page: str) -> bool:
        has_room = self._bytes < MAX_BYTES * (1 if page in self._pictured_pages else 2)
        self._pictured_pages.add(page)
        self.left_out += not has_room
        return has_room

    def _add(self, image: Image.Image, quality: int) -> int:
        if image.width > _MAX_WIDTH_PX:
            image = image.resize((_MAX_WIDTH_PX, max(image.height * _MAX_WIDTH_PX // image.width, 1)))
        image.save(file := io.BytesIO(), "JPEG", quality=quality)
        self._bytes += file.tell()
        self.urls.append(f"data:image/jpeg;base64,{b64encode(file.getvalue()).decode()}")
        return len(self.urls) - 1


def without_repeat(record: TrialRecord) -> str:
    """A second showing of `pizza` is named `pizza (2)`."""
    return re.sub(r" ?\(\d+\)$", "", record.name)


def _find_pictures(folder: Path) -> list[Path]:
    found = sorted(path for path in folder.rglob("*") if path.suffix.lower() in _SUFFIXES and path.is_file())
    if not found:
        raise UserError(f"{folder} is no folder with pictures. Give --stimuli a folder of PNG or JPEG files.")
    return found


def _on_white(path: Path) -> Image.Image:
    try:
        with Image.open(path) as file:
            image = ImageOps.exif_transpose(file).convert("RGBA")
    except _UNREADABLE:
        raise UserError(f"{path} can't be read as a picture. Save it again as PNG or JPEG.") from None
    return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")


def _page_only(screenshot: Image.Image, box: Box) -> Image.Image:
    """A recording of version 1 has the window's scrollbar and our recording sign in its screenshots."""
    width, height = (max(side, 1) for side in box[2:])
    scale = min(screenshot.width / width, screenshot.height / height)
    image = screenshot.convert("RGB").crop((0, 0, round(width * scale), round(height * scale)))
    left, right, bottom = (round(px * scale) for px in (width / 2 - 68, width / 2 + 76, 22))

    def is_red(from_px: float) -> bool:
        spot = image.crop(
            (round(left + from_px * scale), 0, round(left + (from_px + 3) * scale), round(3 * scale))
        )
        colour = spot.resize((1, 1)).tobytes() if spot.width and spot.height else b"\0\0\0"
        return all(abs(seen - red) < 50 for seen, red in zip(colour, _SIGN_RED, strict=True))

    # Red that goes on beside the sign's place is the page's own.
    if is_red(5) and not is_red(-11):
        image.paste(image.crop((left - 8, 0, left - 7, bottom)).resize((right - left, bottom)), (left, 0))
    return image
