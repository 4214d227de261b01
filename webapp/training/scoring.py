"""The jobs that score a model, run an experiment, and take in a model from outside."""

from inference.experiments import find_experiment
from inference.frames.images import encoded
from inference.models.file import load_model
from inference.models.locating import locate
from inference.progress import span
from inference.refusal import Refusal
from inference.splits import Split
from inference.tasks import find_task, registry_of
from webapp.core.storage import local_file
from webapp.datasets.packs import Packer
from webapp.jobs.work import Work
from webapp.registry.current import current_model
from webapp.registry.loading import draft_model, loaded
from webapp.registry.models import StoredModel
from webapp.training.inputs import terms_of, write_inputs
from webapp.training.models import Experiment, Score


def run(work: Work) -> None:
    score: Score = Score.objects.get(job=work.job)
    model, task = score.model, score.model.task
    options = {"split": Split.TEST, "with_removed": task == "cleansing"}
    data = write_inputs(
        score.inputs, score.team, work.scratch / "data", span(work.progress, 0, 0.1), **options
    )
    found = find_task(task).evaluator(
        loaded(model, work.scratch), data, span(work.progress, 0.1, 1), None
    )
    if found is None:
        raise Refusal(
            f"{model.name} was trained on the patients or videos of this test split, so it cannot "
            "be scored on them. Choose data that it has not seen."
        )
    packer = Packer(work)
    cases = [
        {"name": case.name, "scores": {key: float(value) for key, value in case.scores.items()}}
        | {
            "picture": None
            if case.picture is None
            else packer.add(encoded(case.picture, ".jpg", quality=88), ".jpg")
        }
        for case in found.cases
    ]
    packer.flush()
    with work.commit():
        Score.objects.filter(pk=score.pk).update(
            headline=found.headline, tables=found.tables, cases=cases, packs=packer.names
        )


def run_experiment(work: Work) -> None:
    row: Experiment = Experiment.objects.get(job=work.job)
    kind = find_experiment(row.name)
    data = write_inputs(
        row.inputs,
        row.team,
        work.scratch / "data",
        span(work.progress, 0, 0.01),
        with_removed=kind.needs_removed,
    )
    (out := work.scratch / "out").mkdir()
    changes = {"minutes": row.minutes, **terms_of(row.inputs, row.team)}
    if kind.uses:
        changes["model"] = local_file(
            [str(current_model(row.team, kind.uses).file.name)], work.scratch
        )
    findings = kind.runner(
        data, out, changes, work.job.arguments.get("most"), span(work.progress, 0.01, 1)
    )
    sheet = work.store(encoded(findings.sheet, ".jpg"))
    with work.commit():
        Experiment.objects.filter(pk=row.pk).update(
            tables=findings.tables, notes=findings.notes, sheet=sheet
        )


def run_adoption(work: Work) -> None:
    job = work.job
    if name := job.arguments.get("name"):
        path, origin = locate(name), f"Loaded from {name}"
    else:
        upload = job.uploads.get()
        name = upload.name
        path = local_file(upload.parts, work.scratch)
        origin = f"Uploaded as {upload.name}"
    model = load_model(path, name)
    wanted = job.arguments.get("task")
    if wanted not in {None, model.card.task, registry_of(model.card.task)}:
        raise Refusal(f"{name} is a {model.card.task} model, not one for {wanted}.")
    find_task(model.card.task).runner(model)
    if same := StoredModel.objects.filter(team=job.team, sha256=model.sha256).first():
        raise Refusal(f"The team has this model already, as {same.name}.")
    stored = draft_model(path, model, origin, job.created_by, work)
    with work.commit() as result:
        stored.save()
        result["model"] = str(stored.pk)
        job.uploads.all().delete()
