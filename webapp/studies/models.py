import unicodedata
from collections.abc import Sequence
from typing import Any, Self

from django.db import models, transaction
from django.db.models.signals import post_delete, pre_delete
from django.dispatch import Signal, receiver
from django.utils import timezone

from inference.refusal import Refusal
from webapp.accounts.models import Team, TeamRow, User
from webapp.core.storage import delete_on_commit
from webapp.jobs.models import Job, WorkedOn, announce
from webapp.uploads.intake import KEPT_FOR

MOST_MARKS = 200
MOST_SEARCHED = 600
"""Letters. PostgreSQL indexes no row over 2,704 bytes."""

result_issued = Signal()
"""A segmentation was made or approved. Sent inside the transaction that records it."""


def folded(text: str) -> str:
    """For searching without regard to case or accents, on any database."""
    letters = unicodedata.normalize("NFKD", text.replace("^", " ").replace(",", " ").casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


class Patient(TeamRow):
    identifier = models.CharField(max_length=200, blank=True, db_index=True)
    name = models.CharField(max_length=400, blank=True, help_text="As in DICOM: Family^Given")
    birth_date = models.DateField(null=True, blank=True)
    sex = models.CharField(max_length=1, blank=True, choices={code: code for code in "FMO"})
    search_text = models.TextField(editable=False)
    former_ids = models.JSONField(default=list, editable=False)
    """Of patients merged into this one. The audit log and datasets still know them by these."""

    class Meta:
        ordering = ["-created_at"]

    @transaction.atomic
    def save(self, *args: Any, **kwargs: Any) -> None:
        self.search_text = folded(f"{self.name} {self.identifier} {self.birth_date or ''}")
        super().save(*args, **kwargs)
        for study in self.studies.all():
            study.save(update_fields=["search_text"])
        announce(self.team_id)

    @property
    def display_name(self) -> str:
        """ "Family, Given Middle", in each script that the name is given in."""
        scripts = (script.partition("^") for script in self.name.split("="))
        names = (f"{family}, {given.replace('^', ' ')}".strip(", ") for family, _, given in scripts)
        return " · ".join(filter(None, names)) or "Unnamed patient"

    @transaction.atomic
    def absorb(self, other: Self) -> None:
        other.studies.update(patient=self)
        self.former_ids += [str(other.pk), *other.former_ids]
        other.delete()
        self.save()


def merit_of(approved: bool, chosen_because: str) -> tuple[bool, ...]:
    """Of a segmented series: an approved one leads, else the chosen one, else any."""
    return approved, bool(chosen_because)


class Study(WorkedOn):
    patient = models.ForeignKey(Patient, models.CASCADE, related_name="studies")
    uid = models.CharField(max_length=200, db_index=True)
    key = models.CharField(max_length=64)
    """A digest of the UID and the patient in its headers, since anonymisers reuse UIDs."""

    person_key = models.CharField(max_length=64, blank=True, db_index=True)
    """A digest of who its headers name. It leads to the patient even after an edit or a merge."""

    date = models.DateField(null=True)
    description = models.TextField(blank=True)
    accession = models.TextField(blank=True)
    synthetic = models.BooleanField(default=False)
    search_text = models.TextField(editable=False)
    """With its patient's, so that a search reads one index."""

    jobs = models.ManyToManyField(Job, related_name="studies")

    class Meta:
        ordering = ["-created_at"]
        constraints = [models.UniqueConstraint("team", "key", name="study_stored_once")]
        indexes = [
            models.Index(fields=["team", "created_at", "search_text"], name="worklist"),
            models.Index(fields=["team", "person_key", "created_at"], name="studies_by_person"),
        ]
        verbose_name_plural = "studies"

    def save(self, *args: Any, **kwargs: Any) -> None:
        own = folded(f"{self.date or ''} {self.accession} {self.description}")
        self.search_text = f"{self.patient.search_text} {own}"[:MOST_SEARCHED]
        super().save(*args, **kwargs)

    @property
    def leading_series(self) -> "Series | None":
        """The one that speaks for it."""

        def merit(series: Series) -> tuple[bool, ...]:
            version = series.standing_segmentation
            return merit_of(hasattr(version, "approval"), series.chosen_because) if version else ()

        return max(self.series.all(), key=merit, default=None)

    @transaction.atomic
    def remove(self) -> None:
        """With its patient, if they have no other."""
        self.delete()
        Patient.objects.filter(pk=self.patient_id, studies=None).delete()


class Instance(TeamRow):
    """One stored file: an upload's bytes unchanged, or a DICOM object that Viscera wrote."""

    # SQLite would prefer an index by team to those by UID, and so read every row.
    team = models.ForeignKey(Team, models.CASCADE, related_name="+", db_index=False)
    study = models.ForeignKey(Study, models.CASCADE, null=True, related_name="instances")
    """None while it waits for the slices that would complete its series."""

    name = models.TextField()
    file = models.FileField(max_length=200)
    sha256 = models.CharField(max_length=64, db_index=True)
    study_uid = models.CharField(max_length=200, blank=True, db_index=True)
    series_uid = models.CharField(max_length=200, blank=True, db_index=True)
    sop_uid = models.CharField(max_length=200, blank=True, db_index=True)
    """Empty if the file is not DICOM."""

    attributes = models.JSONField(default=dict)
    """What DICOMweb searches by and answers with, by keyword."""

    @property
    def stored_name(self) -> str:
        return str(self.file.name)


class Series(TeamRow):
    """One volume. A DICOM series with several contrast phases gives one row for each."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="series")
    instances = models.ManyToManyField(Instance, related_name="series")
    uid = models.CharField(max_length=200)
    key = models.CharField(max_length=64)
    """A digest of the frames that it is made of."""

    revision = models.PositiveIntegerField(default=1)
    """Counts the times that late slices have changed its grid."""

    number = models.TextField(blank=True)
    description = models.TextField(blank=True)
    modality = models.CharField(max_length=16, blank=True)
    phase = models.CharField(max_length=20, blank=True)
    chosen_because = models.TextField(blank=True)
    details = models.JSONField()
    volume = models.JSONField()
    """A `StoredVolume`."""

    survey = models.JSONField(null=True)

    class Meta:
        ordering = ["created_at"]
        constraints = [models.UniqueConstraint("team", "key", name="series_stored_once")]
        indexes = [models.Index(fields=["team", "uid"], name="series_by_uid")]
        verbose_name_plural = "series"

    def generated_images(self) -> list[Instance]:
        """For a scan that did not come as DICOM, the images written for its results to refer to."""
        return [] if self.details["modality"] else list(self.instances.exclude(sop_uid=""))

    @property
    def current_segmentations(self) -> list["Segmentation"]:
        return [each for each in self.segmentations.all() if each.revision == self.revision]

    @property
    def standing_segmentation(self) -> "Segmentation | None":
        """An approved version stands until a newer one is approved. Otherwise it is the newest."""
        current = self.current_segmentations
        return next(iter([each for each in current if hasattr(each, "approval")] or current), None)

    def add_mark(self, point_ras_mm: Sequence[float], author_id: int) -> "Mark":
        if self.marks.count() >= MOST_MARKS:
            raise Refusal(f"A series can have {MOST_MARKS} marks. Remove some first.")
        return self.marks.create(team=self.team, point_ras_mm=point_ras_mm, author_id=author_id)


class Mark(TeamRow):
    series = models.ForeignKey(Series, models.CASCADE, related_name="marks")
    point_ras_mm = models.JSONField()
    author = models.ForeignKey(User, models.PROTECT, related_name="+")

    class Meta:
        ordering = ["created_at"]


class Segmentation(TeamRow):
    """One version of a series' labels. It never changes; an approval is a row of its own."""

    series = models.ForeignKey(Series, models.CASCADE, related_name="segmentations")
    revision = models.PositiveIntegerField()
    version = models.PositiveIntegerField()
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    """Who brought the labels. None for a model's, which its report names."""

    labels = models.FileField(max_length=200)
    overlay = models.FileField(max_length=200)
    report = models.JSONField()

    class Meta:
        ordering = ["-created_at"]
        constraints = [models.UniqueConstraint("series", "version", name="version_once")]

    def save(self, *args: Any, **kwargs: Any) -> None:
        super().save(*args, **{**kwargs, "force_insert": True})

    @property
    def outdated(self) -> bool:
        return self.revision != self.series.revision


class Approval(models.Model):
    segmentation = models.OneToOneField(Segmentation, models.CASCADE, related_name="approval")
    by = models.ForeignKey(User, models.PROTECT, related_name="+")
    at = models.DateTimeField(auto_now_add=True)


class DicomResult(models.Model):
    """A segmentation as DICOM: written once before approval, and once after."""

    segmentation = models.ForeignKey(Segmentation, models.CASCADE, related_name="dicom_results")
    approved = models.BooleanField()
    instances = models.ManyToManyField(Instance, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint("segmentation", "approved", name="issued_once")]


@receiver(pre_delete, sender=Study)
def _forget_study(instance: Study, **_: Any) -> None:
    for job in instance.jobs.all():
        job.forget()
    Instance.objects.filter(team=instance.team_id, study=None, study_uid=instance.uid).delete()
    announce(instance.team_id)


@receiver(post_delete, sender=Instance)
def _delete_file(instance: Instance, **_: Any) -> None:
    delete_on_commit(instance.stored_name)


@receiver(post_delete, sender=Series)
def _delete_slabs(instance: Series, **_: Any) -> None:
    delete_on_commit(*instance.volume["slabs"])


@receiver(post_delete, sender=Segmentation)
def _delete_labels(instance: Segmentation, **_: Any) -> None:
    delete_on_commit(str(instance.labels.name), str(instance.overlay.name))


def clear_waiting_instances() -> None:
    Instance.objects.filter(study=None, created_at__lt=timezone.now() - KEPT_FOR).delete()
