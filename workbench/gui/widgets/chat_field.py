"""The input for a chat template can choose a file, and show what the template writes."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import cast

from PySide6.QtWidgets import QLineEdit, QMessageBox, QPushButton

from workbench.base.errors import WorkbenchError
from workbench.families.catalogue import OPTIONS
from workbench.gui.widgets import dialogs, fields
from workbench.gui.widgets.layouts import STRETCH, column, holding, row
from workbench.gui.widgets.workers import Worker, job_of
from workbench.tokenizer import chat
from workbench.tokenizer.roles import Roles


def chat_input(roles: Callable[[], Roles], usual: str | None = None) -> fields.Input:
    """Return the input. `roles` gives the start and end tokens, and `usual` stands in if empty."""

    def preview() -> None:
        def render() -> str:
            if not (template := chat.checked_template(typed) if typed else usual):
                raise WorkbenchError("There is no chat template. Type chatml, or choose a file.")
            return chat.preview(template, ends.start, ends.end)

        try:
            typed, ends = box.get(), roles()
            worker.replace(job_of(render), show, refuse)
        except WorkbenchError as error:
            refuse(error)

    def show(text: str) -> None:
        text = f"The template lays out a short conversation so:\n\n{text[:2000]}"
        dialogs.open_once(dialogs.message(widget.window(), text, QMessageBox.Icon.NoIcon))

    def refuse(error: BaseException) -> None:
        dialogs.show_error(widget.window(), error)

    box = fields.for_option(OPTIONS["chat_template"])
    browse = partial(dialogs.browse_for, cast(QLineEdit, box.widget), dialogs.FileMode.ExistingFile)
    links = [QPushButton(it, autoDefault=False) for it in ("Browse…", "Preview")]
    for link, run in zip(links, (browse, preview), strict=True):
        link.setObjectName("link")
        link.clicked.connect(lambda *_, run=run: run())
    widget = holding(column(box.widget, row(*links, STRETCH), spacing=0))
    widget.setFocusProxy(box.widget)
    box.widget.setAccessibleName("Chat template")
    worker = Worker(widget)
    return replace(box, widget=widget)
