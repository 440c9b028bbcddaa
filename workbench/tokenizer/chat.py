"""A chat template is Jinja that lays out a conversation as the text that a model reads.

Only `preview` runs one, and it does so in Jinja's sandbox.
"""

import json
import os
import sys
import time
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from workbench.base.errors import WorkbenchError, file_errors
from workbench.text.blocks import to_utf8
from workbench.tokenizer.spec import Spec

if TYPE_CHECKING:
    from jinja2 import Environment, nodes

CHATML_TOKENS = ("<|im_start|>", "<|im_end|>")
CHATML = (
    "{% for message in messages %}"
    "{{ '<|im_start|>' + message['role'] + '\\n' + message['content'] + '<|im_end|>\\n' }}"
    "{% endfor %}"
    "{% if add_generation_prompt %}{{ '<|im_start|>assistant\\n' }}{% endif %}"
)
LONGEST_TEMPLATE = 1_000_000
PREVIEW_SECONDS = 2

_CONVERSATION = {"system": "Answer briefly.", "user": "What is a token?"}


def checked_template(given: str | os.PathLike[str]) -> str | None:
    """Return "chatml", a file's template, or the Jinja that is given. "none" gives None."""
    if isinstance(given, str) and given.lower() in ("", "none", "chatml"):
        return "chatml" if given.lower() == "chatml" else None
    is_jinja = isinstance(given, str) and "{" in given and not os.path.lexists(given)
    text = str(given) if is_jinja else _read(Path(given))
    if len(to_utf8(text)) > LONGEST_TEMPLATE:
        raise WorkbenchError(f"A chat template may have up to {LONGEST_TEMPLATE:,} bytes.")
    if "messages" not in _names_in(text):
        raise WorkbenchError("The chat template never reads `messages`, so it is not one.")
    return text


def with_template(spec: Spec, checked: str | None) -> Spec:
    """Return a spec with what `checked_template` gave in place of any template that it had."""
    others = {key: it for key, it in spec.config.handed_on.items() if key != "chat_template"}
    own = {"chat_template": CHATML if checked == "chatml" else checked} if checked else {}
    return spec.configured(handed_on=others | own)


def templates_of(spec: Spec) -> list[str]:
    """Return a tokenizer's chat templates. Some have several, of which the first is the usual."""
    found = spec.config.handed_on.get("chat_template") or []
    listed = (
        [it.get("template") for it in found if isinstance(it, dict)]
        if isinstance(found, list)
        else [found]
    )
    return [it for it in listed if isinstance(it, str)]


def fixed_texts(template: str) -> list[str]:
    """Return the texts that a template may write, apart from the messages, without running it."""
    from jinja2 import nodes

    try:
        tree = _parsed(template)
    except WorkbenchError:
        return [template]
    texts = [it.data for it in tree.find_all(nodes.TemplateData)]
    texts += [it.value for it in tree.find_all(nodes.Const) if isinstance(it.value, str)]
    roles = ("system", "user", "assistant", "tool")
    return [*texts, *(f"{lead}{role}\n" for role in roles for lead in ("", " "))]


def preview(template: str, start: str | None = None, end: str | None = None) -> str:
    r"""Return what a template makes of a short conversation, given the start and end tokens.

    >>> preview("chatml").splitlines()[-3:]
    ['<|im_start|>user', 'What is a token?<|im_end|>', '<|im_start|>assistant']
    """
    messages = [{"role": role, "content": text} for role, text in _CONVERSATION.items()]
    known = {"add_generation_prompt": True, "bos_token": start or "", "eos_token": end or ""}
    tree = _parsed(CHATML if template == "chatml" else template)
    try:
        try:
            return _rendered(tree, known | {"messages": messages})
        except _RefusedError:
            # Some models take no system message.
            return _rendered(tree, known | {"messages": messages[1:]})
    except Exception as error:
        raise WorkbenchError(
            f"The chat template fails on a short conversation: {error}."
        ) from error


class _RefusedError(Exception):
    """The template itself has refused the conversation."""


def _rendered(tree: "nodes.Template", values: dict[str, Any]) -> str:
    deadline, tracer = time.monotonic() + PREVIEW_SECONDS, sys.gettrace()

    def watch(*_: object) -> Any:
        if time.monotonic() > deadline:
            raise TimeoutError(f"it was stopped after {PREVIEW_SECONDS} seconds")
        return watch

    template = _sandbox().from_string(tree)
    sys.settrace(watch)
    try:
        return template.render(values)
    finally:
        sys.settrace(tracer)


def _read(path: Path) -> str:
    if not path.exists():
        raise WorkbenchError(f"A chat template is chatml or a file, and there is no file {path}.")
    with file_errors("read", path), path.open(encoding="utf-8-sig") as file:
        try:
            return file.read(LONGEST_TEMPLATE + 1)
        except UnicodeError as error:
            raise WorkbenchError(f"{path} is not UTF-8. Save it in that encoding.") from error


def _names_in(template: str) -> set[str]:
    from jinja2 import nodes

    return {it.name for it in _parsed(template).find_all(nodes.Name)}


def _parsed(template: str) -> "nodes.Template":
    from jinja2 import TemplateSyntaxError

    try:
        return _sandbox().parse(template)
    except TemplateSyntaxError as error:
        message = f"Line {error.lineno} of the chat template is not valid Jinja: {error.message}"
        raise WorkbenchError(message) from error
    except RecursionError as error:
        raise WorkbenchError("The chat template is nested too deeply.") from error


@cache
def _sandbox() -> "Environment":
    """Return an environment with the settings, tags and functions that transformers gives."""
    from jinja2 import ext, sandbox

    class Generation(ext.Extension):
        tags = {"generation"}  # noqa: RUF012

        def parse(self, parser: Any) -> Any:
            next(parser.stream)
            return parser.parse_statements(("name:endgeneration",), drop_needle=True)

    class Sandbox(sandbox.ImmutableSandboxedEnvironment):
        intercepted_binops = frozenset(["*", "**"])

        def call_binop(self, context: Any, operator: str, left: Any, right: Any) -> Any:
            sizes = (abs(it) if isinstance(it, int | float) else len(it) for it in (left, right))
            if operator == "**" or next(sizes) * next(sizes) > LONGEST_TEMPLATE:
                raise OverflowError("it makes a value that is too large")
            return left * right

    def refuse(message: str) -> NoReturn:
        raise _RefusedError(message)

    environment = Sandbox(
        trim_blocks=True, lstrip_blocks=True, extensions=[ext.loopcontrols, Generation]
    )
    environment.filters["tojson"] = lambda it, **how: json.dumps(
        it, **{"ensure_ascii": False} | how
    )
    environment.globals |= {
        "raise_exception": refuse,
        "strftime_now": lambda it: datetime.now().strftime(it),
    }
    return environment
