"""Finding the tokens that a user names, and giving tokens other names throughout a spec."""

from collections.abc import Iterable, Mapping
from typing import Any

import regex
from msgspec import structs

from workbench.base.errors import WorkbenchError
from workbench.base.wording import listed
from workbench.tokenizer.roles import USUAL_NAMES, Roles
from workbench.tokenizer.spec import Spec
from workbench.tokenizer.template import Part
from workbench.tokenizer.vocabulary import Vocabulary


def ids_named(vocabulary: Vocabulary, names: Iterable[str]) -> list[int]:
    """Return the ids of tokens given as pieces, such as Ġthe or ##ing, or as their text."""
    names, known = list(names), dict(vocabulary.added_ids)
    if not known.keys() >= {*names}:
        ids = vocabulary.ordinary_ids
        data, continues, ends = vocabulary.spell(ids)
        plain = zip(data.as_bytes(), ids.tolist(), (continues | ends).tolist(), strict=True)
        texts = {
            it.decode(errors="surrogateescape"): at for it, at, is_marked in plain if not is_marked
        }
        known = texts | dict(zip(vocabulary.pieces(ids), ids.tolist(), strict=True)) | known
    if lacking := [f"“{name}”" for name in names if name not in known]:
        raise WorkbenchError(
            f"There is no token {listed(lacking, most=5)}. Give one as `encode --pieces` shows it."
        )
    return [known[name] for name in names]


def with_names(spec: Spec, names: Mapping[str, str | None]) -> Spec:
    """Return a spec whose template, roles and config follow renamed tokens. None is a removal."""
    if not names:
        return spec

    def parts(old: tuple[Part, ...]) -> tuple[Part, ...]:
        return tuple(
            Part(names.get(it.content) or it.content, it.type_id)
            if isinstance(it.content, str)
            else it
            for it in old
        )

    template, config = spec.template, spec.config
    template = structs.replace(template, single=parts(template.single), pair=parts(template.pair))
    roles = {role: getattr(spec.roles, role) for role in USUAL_NAMES}
    batching = {key: it for key, it in config.batching.items() if _is_left(it, names)}
    return structs.replace(spec, template=template).configured(
        roles=Roles(**{role: names.get(token, token) for role, token in roles.items()}),
        handed_on=_following(config.handed_on, names),
        batching=_following(batching, names),
    )


def _following(value: Any, names: Mapping[str, str | None]) -> Any:
    """Return a value of a config with the new names, and without what names a removed token."""
    if isinstance(value, dict):
        return {key: _following(it, names) for key, it in value.items() if _is_left(it, names)}
    if isinstance(value, list):
        return [_following(it, names) for it in value if _is_left(it, names)]
    if isinstance(value, str) and ("{%" in value or "{{" in value):
        spelled = "|".join(regex.escape(old) for old in sorted(names, key=len, reverse=True))
        return regex.sub(spelled, lambda it: names[it[0]] or it[0], value)
    return names.get(value, value) if isinstance(value, str) else value


def _is_left(value: Any, names: Mapping[str, str | None]) -> bool:
    token = value.get("content", value.get("pad_token")) if isinstance(value, dict) else value
    return not isinstance(token, str) or names.get(token, token) is not None
