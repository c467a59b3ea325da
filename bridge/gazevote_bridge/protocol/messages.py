"""The messages between the extension and the bridge. docs/reference/protocol.md explains them.

Screen positions are device-independent pixels (dip). All others are CSS pixels.
"""

from typing import Annotated, Literal, Self

from pydantic import Base64Bytes, BaseModel, ConfigDict, Field, model_validator

from gazevote_bridge.protocol.constants import MAX_NAME_LENGTH

VERSION = 1
EXTENSION_ID = "nkikojjlelhgmnfjgjkcmligmihljjem"
"""Fixed by the public key in the manifest."""

MAX_MESSAGE_BYTES = 8 << 20
MAX_MESSAGES_PER_SECOND = 10_000
MAX_ELEMENTS = 20_000
MAX_BOXES = 60_000
MAX_LAYERS = 2_000

Mode = Literal["off", "highlight", "fade", "both"]
Style = Literal["plain", "glance", "fold"]
"""A study's choice: neither glance card nor folding, the card and no paint, or folding in place of fading."""
Name = Annotated[str, Field(min_length=1, max_length=MAX_NAME_LENGTH)]
Site = Annotated[str, Field(min_length=1, max_length=300)]
Id = Annotated[int, Field(ge=0, lt=1 << 53)]
Index = Annotated[int, Field(ge=0)]
Px = Annotated[float, Field(ge=-1e9, le=1e9)]
Size = Annotated[float, Field(gt=0, le=1e9)]
Scale = Annotated[float, Field(ge=1e-3, le=1e3)]
Epoch = Annotated[float, Field(ge=-1e14, le=1e14)]
Box = tuple[Px, Px, Size, Size]
"""x, y, width, height."""


class Model(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)


class Timed(Model):
    t_ms: Epoch
    """When it happened. The bridge moves it onto its own clock."""


# From the extension


class Hello(Model):
    type: Literal["hello"] = "hello"
    version: int
    browser: Name
    """Stays the same across reconnections, so that trials go on."""


class Ping(Model):
    type: Literal["ping"] = "ping"
    id: Id = 0


class Pointer(Model):
    type: Literal["pointer"] = "pointer"
    screen: tuple[Px, Px] | None
    """None once it has left the page."""


class Screenshot(Timed):
    type: Literal["screenshot"] = "screenshot"
    tab: Id
    jpeg: Base64Bytes


class Preferences(Timed):
    type: Literal["preferences"] = "preferences"
    mode: Mode
    show_gaze: bool = False


class Window(Model):
    box: tuple[Px, Px, Px, Px]
    tab: Id | None
    """The tab in front."""


class Screen(Timed):
    type: Literal["screen"] = "screen"
    display: Box
    windows: list[Window] = Field(max_length=500)
    """Front to back, without the minimised ones."""


class Begin(Timed):
    """A listing starts, and the tab's previous trial ends."""

    type: Literal["begin"] = "begin"
    tab: Id
    trial: Name
    site: Site
    url: str = Field(max_length=2_000)
    after_decision: bool = False
    """Whether the page ended the previous trial with `gazevote:decision`."""
    by_person: bool = False
    """Whether the person ended it, in the extension's own pages. A page can't bring that about."""


class Tagging(Timed):
    """The person has begun to point at areas, so the tab's trial is no decision."""

    type: Literal["tagging"] = "tagging"
    tab: Id


class Leave(Timed):
    type: Literal["leave"] = "leave"
    tab: Id


class View(Timed):
    """screen = window + inset + (client - the viewport's corner) * scale."""

    type: Literal["view"] = "view"
    tab: Id
    visible: bool
    window: tuple[Px, Px]
    inset: tuple[Px, Px] | None
    """None while the viewport's place in its window is unknown."""
    scale: Scale
    viewport: Box
    needs_full_screen: bool = False


class Text(Model):
    element: Index
    layer: Id
    box: Box
    lines: list[tuple[Px, Px, Size, Size, Size, bool]] = Field(min_length=1)
    """x and y from the box's corner, width, line pitch, letter width, right-to-left."""
    wrap: Id = 0
    """Changes when the words move to other places in the lines. Version 1 of recordings has none."""


Shape = tuple[Px, Px, Px, Px, Px, Px]
"""A 2x2 matrix from a box's span (-1 to 1) to the turned element's, then its corner radii in that span."""


class Layout(Timed):
    """What one frame paints. Each box is in the coordinates of its layer."""

    type: Literal["layout"] = "layout"
    tab: Id
    frame: Id = 0
    elements: list[tuple[Id, Name]] = Field(max_length=MAX_ELEMENTS)
    layers: list[tuple[Id, Id, Box | None]] = Field(max_length=MAX_LAYERS)
    """Id, parent, and clip in the parent. Parents come first. Layer 0 is the viewport, and 1 the page."""
    boxes: list[tuple[Annotated[int, Field(ge=-1)], Id, Px, Px, Size, Size]] = Field(max_length=MAX_BOXES)
    """Back to front: index into `elements` (-1 for an untagged cover), layer, x, y, width, height."""
    shapes: dict[Index, Shape] = Field(default={}, max_length=MAX_BOXES)
    frames: list[tuple[Index, Id, Px, Px, Scale]] = Field(default=[], max_length=64)
    """Index into `boxes`, frame, its viewport's corner from that box's, scale."""
    texts: list[Text] = Field(default=[], max_length=MAX_ELEMENTS)
    content: list[tuple[Annotated[int, Field(ge=-1)], Id, Px, Px, Size, Size, Index]] = Field(
        default=[], max_length=MAX_BOXES
    )
    """Each line of text, picture and control: as in `boxes`, then how many of `boxes` lie behind it."""
    items: list[tuple[Id, Id]] = Field(default=[], max_length=MAX_ELEMENTS)
    """The id of each element that lies in an item, and the item's number. Its own id stays in the page."""
    item_boxes: list[tuple[Id, Id, Px, Px, Size, Size]] = Field(default=[], max_length=MAX_ELEMENTS)
    """The cards themselves, outer ones first: item, layer, x, y, width, height."""
    item_covers: list[Index] = Field(default=[], max_length=MAX_BOXES)
    """The untagged covers among `boxes` that are a card's own parts."""
    parents: list[tuple[Id, Id]] = Field(default=[], max_length=MAX_ELEMENTS)
    """The id of each element that lies in another, and that one's."""
    excerpts: list[tuple[Id, Name, Box]] = Field(default=[], max_length=64)
    """The glance card's parts: the id and AOI of the element that each shows, and its box in the viewport."""

    @model_validator(mode="after")
    def _references_resolve(self) -> Self:
        layers = {0}
        for layer, parent, _ in self.layers:
            if layer in layers or parent not in layers:
                raise ValueError(f"layer {layer} is repeated, or comes before its parent")
            layers.add(layer)
        owners = [box[:2] for box in self.boxes] + [(text.element, text.layer) for text in self.texts]
        owners += {box[:2] for box in self.content} | {(-1, box[1]) for box in self.item_boxes}
        if any(element >= len(self.elements) or layer not in layers for element, layer in owners):
            raise ValueError("a box or a text names an element or a layer that is not listed")
        if any(box >= len(self.boxes) for box in [*self.shapes, *(frame[0] for frame in self.frames)]):
            raise ValueError("a shape or a frame names a box that is not listed")
        return self


class Scroll(Timed):
    type: Literal["scroll"] = "scroll"
    tab: Id
    frame: Id = 0
    offsets: list[tuple[Id, Px, Px]] = Field(max_length=MAX_LAYERS)
    """For each layer that moved: a point in it is the point in its parent plus this."""


class Click(Timed):
    """Where the main button went down on a page."""

    type: Literal["click"] = "click"
    screen: tuple[Px, Px]


Report = Preferences | Screen | Click | Begin | Tagging | Leave | View | Layout | Scroll
"""What the engine acts on."""

ToBridge = Annotated[Hello | Ping | Pointer | Screenshot | Report, Field(discriminator="type")]


class Envelope(Model):
    sent_ms: Epoch
    """The sender's clock as it sent, by which its other times are aligned."""
    message: ToBridge


# To the extension


class Welcome(Model):
    """Asks for the whole state: after `hello`, and again when a recording starts."""

    type: Literal["welcome"] = "welcome"
    version: int = VERSION
    wants_pointer: bool
    wayland: bool


class Pong(Model):
    type: Literal["pong"] = "pong"
    id: int


class Status(Model):
    type: Literal["status"] = "status"
    source: str
    state: Literal["connecting", "streaming", "fault"]
    message: str
    recording: bool


class Capture(Model):
    """Asks for a screenshot, for a recording."""

    type: Literal["capture"] = "capture"
    tab: int


class Adaptation(Model):
    """What to paint, as the ids of each AOI's elements. Later elements of that name are painted too."""

    type: Literal["adaptation"] = "adaptation"
    tab: int
    highlight: dict[str, list[int]]
    fade: dict[str, list[int]]
    fade_from_aois: int = 0
    """Until the bridge has a layout, fading waits for the page to have this many AOIs."""
    ranked: list[str] = []
    """The AOIs that matter, the most important first."""
    learning: bool = False
    """Whether there were too few trials for a verdict when the listing opened."""
    live: bool = False
    style: Style | None = None
    """None leaves it to the person's settings."""
    kind: Literal["detail", "results"] | None = None
    """None until the page has shown an AOI."""
    participant: str = ""
    """Whose shortlist the page goes on."""


class Outcome(Model):
    """The verdict of the evidence so far, sent when a trial ends, whatever the mode."""

    type: Literal["verdict"] = "verdict"
    tab: int
    trial: str
    highlight: list[str]
    fade: list[str]


class ReadingMarks(Model):
    type: Literal["reading"] = "reading"
    tab: int
    aois: dict[str, tuple[float, float, float | None, float | None]]
    """Letters read, letters skimmed, their ratio, and the personal ratio."""
    stretches: list[tuple[int, int, int, float, float, bool]]
    """In the order read: element id, wrap, line, from and to (from the text's left edge), read."""


class Attention(Model):
    """How long a listing and its items have been looked at in one trial. It follows the eye."""

    type: Literal["attention"] = "attention"
    tab: int
    trial: str
    participant: str
    kind: Literal["detail", "results"]
    dwell_ms: float
    items: list[tuple[int, float, float]]
    """Each item that has been looked at: its number, its dwell and its score."""


class Gaze(Model):
    type: Literal["gaze"] = "gaze"
    tab: int
    client_x: float
    client_y: float


class Refusal(Model):
    type: Literal["error"] = "error"
    message: str


Answer = Welcome | Pong | Status | Capture | Adaptation | Outcome | ReadingMarks | Attention | Gaze | Refusal
