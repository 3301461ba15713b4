"""The kinds of thing that are evaluated. Each becomes the one summary, and takes one road from there."""

from fourfold.errors import InputError
from fourfold.tasks.boxes import BoxTask
from fourfold.tasks.masks import MaskTask
from fourfold.tasks.multilabel import MultilabelTask
from fourfold.tasks.spans import SpanTask
from fourfold.tasks.task import Task
from fourfold.wording import quote

TASKS: dict[str | None, Task] = {
    task.name: task for task in (Task(), MultilabelTask(), MaskTask(), SpanTask(), BoxTask())
}


def task_named(name: str | None) -> Task:
    if name not in TASKS:
        raise InputError(f"This Fourfold cannot evaluate {quote(name)}. Upgrade Fourfold.")
    return TASKS[name]
