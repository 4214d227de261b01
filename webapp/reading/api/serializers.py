from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema_field
from pydantic import BaseModel, Field
from rest_framework import serializers
from rest_framework.parsers import BaseParser
from rest_framework.request import Request

from inference.liver.corrections import Edit, Run
from inference.planning.cuts import Cuts
from inference.planning.figures import Resection
from inference.planning.parsing import Model, parse
from inference.refusal import Refusal
from webapp.reading.models import Measurement, Plan
from webapp.studies.api.serializers import point_field

MOST_EDITS, MOST_BYTES = 5000, 32 << 20


class Unsaved(BaseModel, extra="forbid"):
    edits: list[Edit] = Field(max_length=MOST_EDITS)
    revision: int = Field(ge=0, lt=1 << 30, description="As last read or answered; 0 at first")


class Correction(BaseModel, extra="forbid"):
    edits: list[Edit] = Field(min_length=1, max_length=MOST_EDITS, description="Made in order")
    supersede: UUID | None = Field(
        None, description="The series' newest version, to save although the edited one is older"
    )


class Preview(BaseModel):
    resection: Resection
    margin_runs: list[Run]


class JsonText(BaseParser):
    """Leaves the parsing to pydantic, which is quicker at long lists of edits."""

    media_type = "application/json"

    def parse(self, stream: Any, media_type: Any = None, parser_context: Any = None) -> Any:
        if len(text := stream.read(MOST_BYTES + 1)) > MOST_BYTES:
            raise Refusal(f"A request can be {MOST_BYTES >> 20} MiB. Save fewer edits at a time.")
        return {"text": text}


def parsed(model: type[Model], request: Request) -> Model:
    return parse(model, dict(request.data).get("text", b""), "The request")


class MeasurementSerializer(serializers.ModelSerializer[Measurement]):
    author = serializers.CharField(source="author.display_name", read_only=True)
    start_ras_mm, end_ras_mm = point_field(), point_field()

    class Meta:
        model = Measurement
        fields = ["id", "shape", "plane", "start_ras_mm", "end_ras_mm", "author"]


class PlanSerializer(serializers.ModelSerializer[Plan]):
    author = serializers.CharField(source="author.display_name", read_only=True)
    cuts = serializers.SerializerMethodField()
    resection = serializers.SerializerMethodField()

    class Meta:
        model = Plan
        fields = read_only_fields = [
            "id",
            "segmentation",
            "author",
            "created_at",
            "cuts",
            "resection",
        ]

    @extend_schema_field(Cuts)  # type: ignore[arg-type]
    def get_cuts(self, plan: Plan) -> Any:
        return plan.cuts

    @extend_schema_field(Resection)  # type: ignore[arg-type]
    def get_resection(self, plan: Plan) -> Any:
        return plan.resection


class ReadingSerializer(serializers.Serializer[Any]):
    measurements = MeasurementSerializer(many=True)
    plans = PlanSerializer(many=True, help_text="Newest first. A version's newest one stands")
    drafts = serializers.ListField(
        child=serializers.UUIDField(), help_text="The versions to which you have unsaved edits"
    )
