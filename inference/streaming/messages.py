"""All that a client may say, and all that it is told. Parsing is plain code with no I/O."""

from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, TypeAdapter, model_validator

from inference.choices import Coordinate, Point
from inference.streaming.scene import Caption, Scene, ShownMark, Strict, Subject

MAX_BYTES = 1 << 16
Matrix = Annotated[list[Coordinate], Field(min_length=16, max_length=16)]
"""4×4, column by column, from an eye's or a head's own space to the patient's."""

Side = Annotated[int, Field(ge=16, le=4096)]
Id = Annotated[str, Field(max_length=64)]


class Eye(Strict):
    to_patient: Matrix
    tangents: tuple[Coordinate, Coordinate, Coordinate, Coordinate]
    """Left, right, bottom and top."""

    @property
    def matrix(self) -> np.ndarray:
        return np.reshape(self.to_patient, (4, 4)).T

    @model_validator(mode="after")
    def _spans_a_picture(self) -> Self:
        if abs(np.linalg.det(self.matrix[:3, :3])) < 1e-6:
            raise ValueError("the matrix is singular")
        return self


class Ray(Strict):
    origin: Point
    direction: Point

    @model_validator(mode="after")
    def _has_a_direction(self) -> Self:
        if np.linalg.norm(self.direction) < 1e-6:
            raise ValueError("the direction is zero")
        return self


class Pose(Strict):
    type: Literal["pose"]
    id: int = Field(ge=0)
    """Counts up. Each frame shows the low 16 bits of its pose's."""

    size: tuple[Side, Side]
    """The most pixels that are of use for one eye."""

    eyes: list[Eye] = Field(min_length=1, max_length=2)


class Presence(Strict):
    type: Literal["presence"]
    head: Matrix
    pointer: Ray | None


class Change(Strict):
    type: Literal["change"]
    scene: dict[str, Any]
    """Only the fields that change, so that two people's changes do not undo each other."""


class AddMark(Strict):
    type: Literal["mark"]
    ray: Ray


class Request(Strict):
    """Remove a mark, load a series (or none), or make a peer the presenter."""

    type: Literal["unmark", "load", "present"]
    id: Id | None


class Browse(Strict):
    type: Literal["browse"]
    page: int = Field(ge=0, le=100_000)


class Offer(Strict):
    type: Literal["offer"]
    sdp: str


class Signal(Strict):
    """The heartbeat; a frame has come by the socket; the decoder needs a fresh start; or the
    way by which video should come."""

    type: Literal["ping", "ack", "keyframe", "use-socket", "use-webrtc"]


Control = Annotated[float, Field(ge=-1, le=1)]
Share = Annotated[float, Field(ge=0, le=1)]
EvenSide = Annotated[int, Field(ge=64, le=1920, multiple_of=2)]


class Steer(Strict):
    """The controls that a trainee holds. Say it again a few times a second while they do."""

    type: Literal["steer"]
    id: int = Field(0, ge=0)
    forward: Control = 0
    right: Control = 0
    up: Control = 0
    roll: Control = 0


class Go(Strict):
    type: Literal["go"]
    along_mm: Coordinate


class Click(Strict):
    """Fly through the organ at this place on the map or on a slice."""

    type: Literal["click"]
    chart: Literal["map", "axial", "coronal", "sagittal"]
    x: Share
    y: Share


class Options(Strict):
    type: Literal["options"]
    size: tuple[EvenSide, EvenSide] = (256, 256)
    model: Id | None = None
    recording: bool = False


Said = (
    Pose
    | Presence
    | Change
    | AddMark
    | Request
    | Browse
    | Offer
    | Signal
    | Steer
    | Go
    | Click
    | Options
)
SAID: TypeAdapter[Said] = TypeAdapter(Annotated[Said, Field(discriminator="type")])


class Member(Strict):
    id: str
    name: str


class State(Strict):
    type: Literal["state"] = "state"
    you: str
    presenter: str | None
    members: list[Member]
    scene: Scene
    subject: Subject | None
    loading: bool
    marks: list[ShownMark]


class Whereabouts(Strict):
    head: Matrix
    pointing_at: Point | None


class Presences(Strict):
    type: Literal["presences"] = "presences"
    peers: dict[str, Whereabouts]


class Catalogue(Strict):
    type: Literal["catalogue"] = "catalogue"
    page: int
    more: bool
    entries: list[Caption]


class Text(Strict):
    """The answer to an offer, a ping or a camera's frame, or something for a person to read."""

    type: Literal["answer", "pong", "taken", "notice"]
    text: str = ""


class Course(Strict):
    map: str
    stretches: list[list[tuple[float, float]]]
    """On the map, as shares of its sides."""

    length_mm: float


class Status(Strict):
    type: Literal["status"] = "status"
    ready: bool
    problem: str
    options: Options
    synthetic: bool
    course: Course | None


class Slice(Strict):
    picture: str
    at: tuple[float, float]


class Position(Strict):
    type: Literal["position"] = "position"
    along_mm: float
    on_path: bool
    touching: bool
    point_ras_mm: Point
    on_map: tuple[float, float]
    slices: dict[str, Slice]


Told = State | Presences | Catalogue | Text | Status | Position


class Protocol(Strict):
    """Both directions, for the API's schema."""

    said: Said
    told: Told
