"""The only list of what Viscera can learn. Importable without torch."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from inference.cleansing import settings as cleansing
from inference.liver.cascade import settings as cascade
from inference.progress import Progress
from inference.refusal import Refusal
from inference.segmentation import settings as segmentation
from inference.smoke import settings as desmoking
from inference.training.settings import Preset, TrainingSettings
from inference.translation import settings as translation

if TYPE_CHECKING:
    from inference.models.file import Model
    from inference.training.evaluation import Evaluation
    from inference.training.task import Setup, Task


@dataclass(frozen=True)
class TaskEntry:
    title: str
    layout: str
    """What its data folder holds."""

    inputs: dict[str, tuple[str, ...]]
    """The folders in it ("data" for itself), and the kinds of dataset that can fill each."""

    settings: type[TrainingSettings]
    presets: dict[str, Preset]
    bundled: str
    factory_name: str
    evaluator_name: str
    runner_name: str
    download: str = ""
    """What training or scoring it fetches from the model hub."""

    stands_in_for: str = ""
    """Another task whose work its models do, and in whose registry they compete."""

    @property
    def factory(self) -> Callable[["Setup", Any], "Task[Any]"]:
        return resolve_name(self.factory_name)  # type: ignore[no-any-return]

    @property
    def evaluator(self) -> Callable[["Model", Path, Progress, int | None], "Evaluation | None"]:
        """Scores a model on at most so many items of a folder that it has not learnt from."""
        return resolve_name(self.evaluator_name)  # type: ignore[no-any-return]

    @property
    def runner(self) -> Callable[["Model"], Any]:
        """Makes a model ready for use, or refuses it."""
        return resolve_name(self.runner_name)  # type: ignore[no-any-return]

    def settings_for(self, preset: str, changes: Mapping[str, Any]) -> TrainingSettings:
        if preset not in self.presets:
            raise Refusal(f"There is no preset called {preset}. Choose: {', '.join(self.presets)}.")
        return self.settings.parse(self.presets[preset].changed(changes))


def _translation(title: str, bundled: str, settings: Any, presets: dict[str, Preset]) -> TaskEntry:
    return TaskEntry(
        title,
        "Two folders of images or videos: source, the look to change, and target, the look to "
        "give it. They need not be paired.",
        {"source": ("images", "clips"), "target": ("images", "clips")},
        settings,
        presets,
        bundled,
        "inference.translation.task:TranslationTask",
        "inference.translation.evaluation:evaluate",
        "inference.translation.translator:Translator",
        "Inception v3, for KID, and MobileNetV3",
    )


_LABELLED_SCANS = (
    "Labelled scans in the layout of nnU-Net, the Decathlon or LiTS, or a folder per case "
    "with ct.nii.gz and labels.nii.gz. A cases.csv may give case, patient, labelled and split."
)
TASKS = {
    "segmentation": TaskEntry(
        "Segmentation of CT or MR",
        _LABELLED_SCANS,
        {"data": ("volumes",)},
        segmentation.SegmentationSettings,
        segmentation.PRESETS,
        "liver",
        "inference.segmentation.training.task:SegmentationTask",
        "inference.evaluation.segmentation:evaluate",
        "inference.segmentation.segmenter:Segmenter",
    ),
    "cascade": TaskEntry(
        "The HoloLens thesis's cascade",
        f"{_LABELLED_SCANS} They must be CT, with liver and lesions labelled.",
        {"data": ("volumes",)},
        cascade.CascadeSettings,
        cascade.PRESETS,
        "",
        "inference.liver.cascade.task:CascadeTask",
        "inference.evaluation.segmentation:evaluate",
        "inference.liver.cascade.segmenter:CascadeSegmenter",
        "VGG-16 and ResNet-50, unless it is narrowed or starts from a model",
        stands_in_for="segmentation",
    ),
    "cleansing": TaskEntry(
        "Tag suggestions for cleansing",
        "Images, with a frames.csv of file and tags, and perhaps group, labelled and split.",
        {"data": ("images",)},
        cleansing.CleansingSettings,
        cleansing.PRESETS,
        "cleansing",
        "inference.cleansing.task:CleansingTask",
        "inference.cleansing.evaluation:evaluate",
        "inference.cleansing.tagger:Tagger",
        "MobileNetV3, unless it starts from a model",
    ),
    "desmoking": TaskEntry(
        "Smoke removal",
        "Images of the same name in neighbouring smoky and clear folders, at any depth, as "
        "`viscera smoke` writes them. Each top folder is drawn from equally often.",
        {"data": ("pairs",)},
        desmoking.DesmokingSettings,
        desmoking.PRESETS,
        "desmoking",
        "inference.smoke.task:DesmokingTask",
        "inference.smoke.evaluation:evaluate",
        "inference.smoke.desmoker:Desmoker",
    ),
    "translation": _translation(
        "Realism for virtual endoscopy",
        "colonoscopy",
        translation.TranslationSettings,
        translation.PRESETS,
    ),
    "video-translation": _translation(
        "Realism for phantom video",
        "surgery",
        translation.VideoTranslationSettings,
        translation.VIDEO_PRESETS,
    ),
}
TASK_NAMES = list(TASKS)


def registry_of(task: str) -> str:
    """The task among whose models one of this task is kept, compared and promoted."""
    return find_task(task).stands_in_for or task


def find_task(name: str) -> TaskEntry:
    if name not in TASKS:
        raise Refusal(f"There is no task called {name}. Choose from: {', '.join(TASKS)}.")
    return TASKS[name]
