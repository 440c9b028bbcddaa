"""An edit adds, removes and renames single tokens, and changes what a model is told about them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, cast

import numpy as np
import regex
from msgspec import structs
from numpy.typing import NDArray

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job, Progress
from workbench.base.kernels import Int32s
from workbench.base.wording import counted, listed
from workbench.editing.naming import ids_named, with_names
from workbench.text.blocks import join_documents
from workbench.text.pipeline import Pipeline
from workbench.text.ragged import concatenate, empty_rows, one_to_a_row
from workbench.text.splits import pattern_for
from workbench.tokenizer import chat
from workbench.tokenizer.id_map import IdMap, Parent
from workbench.tokenizer.model import SymbolModel
from workbench.tokenizer.reach import texts_of, unreachable
from workbench.tokenizer.roles import USUAL_NAMES, Roles
from workbench.tokenizer.spec import Spec
from workbench.tokenizer.tokenizer import Tokenizer
from workbench.tokenizer.tokens import Kind, Token
from workbench.tokenizer.vocabulary import AddedToken, reserved_names, unused_name


class StrandedError(WorkbenchError):
    """The edit would leave other tokens that no text gives, and `allow_stranded` permits that."""

    def __init__(self, finding: str) -> None:
        super().__init__(f"{finding} Nothing was changed. To go on, use --allow-stranded.")
        self.finding = finding


@dataclass(frozen=True)
class Edit:
    """The changes to make. Those that are empty or None change nothing."""

    add_special: Sequence[str] = ()
    add_token: Sequence[str] = ()
    remove: Sequence[str] = ()
    rename: Mapping[str, str] = field(default_factory=dict)
    chat_template: str | None = None
    """What `chat.checked_template` gives, or an empty text for no template."""
    max_length: int | None = None
    multiple_of: int | None = None
    roles: Mapping[str, Any] = field(default_factory=dict)
    """The arguments of `Spec.with_roles`."""
    allow_stranded: bool = False


def edit(tokenizer: Tokenizer, name: str, wanted: Edit) -> Job[Tokenizer]:
    """Return the edited tokenizer. Renamed tokens keep their ids, and new ones come last."""
    tokenizer.own_model("edit", name)
    if replace(wanted, allow_stranded=False) == Edit():
        raise WorkbenchError("Say what to change, such as a token to add, remove or rename.")
    yield Progress("Editing")
    old, old_size = tokenizer.vocabulary, tokenizer.vocab_size
    removed, renamed = ids_named(old, wanted.remove), ids_named(old, wanted.rename)
    if len({*removed, *renamed}) < len({*removed}) + len(renamed):
        raise WorkbenchError("A token can be renamed once, or else removed.")
    unmade = _made_from(
        tokenizer.spec, [*removed, *(it for it in renamed if it not in old.added_ids.values())]
    )
    names = dict(zip(renamed, wanted.rename.values(), strict=True))
    spec = _renamed(tokenizer.spec, names, [*removed, *unmade])
    spec = _configured(_with_new_tokens(spec, wanted), wanted)
    shadowed = yield from _shadowed(tokenizer, spec, {*removed, *renamed, *unmade})
    if (finding := _stranding(tokenizer, unmade, shadowed)) and not wanted.allow_stranded:
        raise StrandedError(finding)

    new = [it for it in spec.added_tokens if it.id >= old_size]
    spelled = tokenizer.engine.encode_documents(join_documents(it.text * it.is_plain for it in new))
    is_kept = np.ones(spec.vocabulary.size, np.bool)
    is_kept[[*removed, *unmade]] = False
    spec = _without(spec, is_kept).padded_to(wanted.multiple_of or 1)
    kept = IdMap(
        old_size, concatenate([one_to_a_row(np.arange(old_size, dtype=np.int32)), spelled])
    ).keeping(is_kept)
    id_map = IdMap(old_size, concatenate([kept.rows, empty_rows(spec.vocabulary.size - len(kept))]))
    edited = Tokenizer(
        spec, None, tokenizer.source_files, Parent(name, id_map, tokenizer.inherited_sources)
    )
    origin = _report(tokenizer, edited, name, wanted, [*removed, *unmade], len(renamed))
    if len(shadowed):
        origin += f" No text can produce {_pieces(tokenizer, shadowed)} any more."
    return replace(edited, spec=spec.configured(origin=origin))


def blanked(tokenizer: Tokenizer, ids: Sequence[int]) -> Tokenizer:
    """Put reserved tokens in place of these, and of those made from them. All other ids stay."""
    tokenizer.own_model("edit", "this tokenizer")
    gone = [*ids, *_made_from(tokenizer.spec, ids)]
    names = reserved_names(len(gone), tokenizer.vocabulary.added_ids)
    spec = _renamed(tokenizer.spec, dict(zip(gone, names, strict=True)), [])
    return replace(tokenizer, spec=spec, record=None)


def _made_from(spec: Spec, ids: Sequence[int]) -> list[int]:
    """Return the other tokens that cannot be made without these, and refuse essential ones."""
    model, vocabulary = cast(SymbolModel, spec.model), spec.vocabulary
    is_named = np.isin(vocabulary.ordinary_ids, ids)
    if len(needed := vocabulary.ordinary_ids[is_named & model.is_essential]):
        raise WorkbenchError(
            f"{_pieces(Tokenizer(spec), needed)} must stay, since text would otherwise be lost."
        )
    parts, is_gone = model.parts, is_named.copy()
    while (is_next := (parts.sums(is_gone[parts.values]) > 0) & ~is_gone).any():
        is_gone |= is_next
    return sorted(vocabulary.ordinary_ids[is_gone & ~is_named].tolist())


def _renamed(spec: Spec, names: Mapping[int, str], going: Sequence[int]) -> Spec:
    """Rename tokens by id. An ordinary one leaves the model, and becomes a special token.

    The tokens that are `going` leave the model too, and their ids are unused until they close up.
    """
    vocabulary, added = spec.vocabulary, {it.id: it for it in spec.added_tokens}
    for text in names.values():
        _require_token(text)
    if any(added[at].kind is Kind.ORDINARY for at in names.keys() & added):
        raise WorkbenchError("An added token that the model also makes can only be removed.")
    ids = vocabulary.ordinary_ids
    model = cast(SymbolModel, spec.model)
    model = model.changed(np.where(np.isin(ids, [*names, *going]), -1, ids))
    tokens = [
        structs.replace(added[at], text=text)
        if at in added and added[at].kind is not Kind.UNUSED
        else AddedToken(at, text)
        for at, text in names.items()
    ]
    for at in {*going} & {*ids.tolist()}:
        text = added[at].text if at in added else unused_name(at)
        tokens.append(AddedToken(at, text, Kind.UNUSED, is_found=False))
    spec = with_names(spec, {added[at].text: text for at, text in names.items() if at in added})
    spec = structs.replace(spec, model=model).with_added(tokens)
    pieces = Counter(
        spec.vocabulary.pieces(spec.vocabulary.listed_ids, as_in_files=True) if names else ()
    )
    for text in (it for it in names.values() if pieces[it] > 1):
        raise WorkbenchError(f"There is a token “{text}” already.")
    return spec


def _with_new_tokens(spec: Spec, wanted: Edit) -> Spec:
    """Add tokens, also those that roles and ChatML need. One that the model has keeps its id."""
    vocabulary, asked = spec.vocabulary, Counter([*wanted.add_special, *wanted.add_token])
    for text, times in asked.items():
        if times > 1 or text in vocabulary.added_ids:
            raise WorkbenchError(f"There is a token “{text}” already.")
    needed = [wanted.roles.get(role) for role in USUAL_NAMES]
    needed += chat.CHATML_TOKENS * (wanted.chat_template == "chatml")
    texts = dict.fromkeys([*asked, *(it for it in needed if it and it not in vocabulary.added_ids)])
    ids = vocabulary.ordinary_ids[: len(vocabulary.ordinary_ids) * bool(texts)]
    id_of = dict(zip(vocabulary.pieces(ids, as_in_files=True), ids.tolist(), strict=True))
    free_ids, tokens = count(vocabulary.size), []
    for text in texts:
        _require_token(text)
        is_plain = text in wanted.add_token
        # SentencePiece finds a user's symbols after normalizing, and libraries find ours as typed.
        token = AddedToken(
            0, text, is_plain=is_plain, normalized=is_plain and spec.offsets == "sentencepiece"
        )
        if text not in id_of:
            tokens.append(structs.replace(token, id=next(free_ids)))
        elif vocabulary.token(id_of[text]) != Token(Kind.ORDINARY, text.encode()):
            raise WorkbenchError(f"“{text}” is how files spell another token. Choose another text.")
        elif spec.pipeline.spaces == "prefixed":
            # Decoding could not tell whether the next space was put there after an added token.
            raise WorkbenchError(f"There is a token “{text}” already. Renaming makes it special.")
        else:
            tokens.append(structs.replace(token, id=id_of[text], kind=Kind.ORDINARY))
    return spec.with_added(tokens)


def _require_token(text: str) -> None:
    Pipeline.of(pattern_for("default"), special_tokens=(text,))


def _configured(spec: Spec, wanted: Edit) -> Spec:
    """Set the roles and the config. A new token takes a free role that its name suggests."""
    suggested = Roles.of_names([*wanted.add_special, *wanted.rename.values()])
    free = (role for role in USUAL_NAMES if getattr(spec.roles, role) is None)
    roles = {
        role: token
        for role in free
        if (token := getattr(suggested, role)) in spec.vocabulary.special_ids
    }
    spec = spec.with_roles(**roles | dict(wanted.roles)).with_max_length(wanted.max_length)
    return spec if wanted.chat_template is None else chat.with_template(spec, wanted.chat_template)


def _shadowed(before: Tokenizer, spec: Spec, gone: set[int]) -> Job[Int32s]:
    """Return the tokens that no text gives any more, because it gives an added token first."""
    new = spec.vocabulary.added_ids.keys() - before.vocabulary.added_ids.keys()
    found = regex.compile(r"\L<texts>", texts=new)
    texts = texts_of(before.vocabulary) if new else {}
    among = {at: text for at, text in texts.items() if at not in gone and found.search(text)}
    if not among:
        return np.zeros(0, np.int32)
    now = yield from unreachable(Tokenizer(spec), among)
    return np.setdiff1d(now, (yield from unreachable(before, among)))


def _stranding(tokenizer: Tokenizer, unmade: Sequence[int], shadowed: Int32s) -> str:
    reasons = {
        "are made from a token that goes, so they would be removed too": unmade,
        "contain an added token, so no text could produce them any more": shadowed.tolist(),
    }
    return " ".join(
        f"This would strand {counted(len(ids), 'token')}: {_pieces(tokenizer, ids)}. They {reason}."
        for reason, ids in reasons.items()
        if len(ids)
    )


def _without(spec: Spec, is_kept: NDArray[np.bool]) -> Spec:
    """Remove tokens, unless a template needs them. They lose their roles."""
    if is_kept.all():
        return spec
    texts = [
        it.text for it in spec.added_tokens if not is_kept[it.id] and it.text != unused_name(it.id)
    ]
    for text in texts:
        if text == spec.vocabulary.unknown_token:
            raise WorkbenchError(f"“{text}” must stay, since it stands for unknown text.")
        if text in spec.template.tokens:
            raise WorkbenchError(
                f"“{text}” is added to each text. To remove it, turn that off too, with "
                "--no-add-start or --no-add-end."
            )
        if any(text in template for template in chat.templates_of(spec)):
            raise WorkbenchError(
                f"The chat template writes “{text}”. To remove it, give another template, or none."
            )
    return with_names(spec, dict.fromkeys(texts)).keeping(is_kept)


def _pieces(tokenizer: Tokenizer, ids: Sequence[int] | Int32s, most: int = 8) -> str:
    return listed([f"“{piece}”" for piece in tokenizer.pieces(ids)], most=most)


def _report(
    before: Tokenizer, after: Tokenizer, name: str, wanted: Edit, gone: Sequence[int], renamed: int
) -> str:
    added = after.vocab_size - before.vocab_size + len({*gone})
    counts = {"adds": added, "removes": len({*gone}), "renames": renamed}
    done = listed([f"{verb} {counted(it, 'token')}" for verb, it in counts.items() if it])
    sentences = [f"Editing “{name}” {done or 'keeps every id'}, which leaves {after.vocab_size:,}."]
    for text in wanted.add_token[:3]:
        sentences.append(f"“{text}” took {counted(len(before.encode(text)), 'token')} before.")
    for at in (it for it in gone[:3] if it not in before.vocabulary.added_ids.values()):
        text = before.vocabulary.token(at).data.decode(errors="ignore")
        sentences.append(f"“{text}” now takes {counted(len(after.encode(text)), 'token')}.")
    return " ".join(sentences)
