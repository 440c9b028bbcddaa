"""The tokenizers of a comparison, which remember what has been measured of them."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import sqlalchemy as sa

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job, T
from workbench.project import schema
from workbench.project.corpora import TRAINING, Source
from workbench.project.database import Database
from workbench.project.experiments import Experiment, load_experiment
from workbench.tokenizer.tokenizer import Tokenizer


class Entrant:
    """An experiment is loaded only when needed, and its figures are stored in the project."""

    def __init__(
        self,
        database: Database,
        name: str,
        sources: Sequence[Source],
        subject: Experiment | Tokenizer,
        whole: "Entrant | None" = None,
    ) -> None:
        self.database, self.name, self.sources = database, name, sources
        self.whole = whole or self
        """The same with all its history, if this is another size of it."""
        self.size = subject.vocab_size
        self._subject = subject
        self._experiment_id = subject.id if isinstance(subject, Experiment) else None
        self._known: dict[str, Any] = {}

    def at(self, sized: Tokenizer) -> "Entrant":
        name = f"{self.name} at {sized.vocab_size:,}"
        return Entrant(self.database, name, self.sources, sized, self)

    def lend(self, tokenizer: Tokenizer) -> None:
        """The experiment's own, which has been loaded already."""
        self._subject = tokenizer

    def load(self) -> Tokenizer:
        if isinstance(self._subject, Experiment):
            self._subject = load_experiment(self.database, self._subject)
        return self._subject

    def was_trained_on(self, corpus: Source) -> bool:
        return any(each.sha256 == corpus.sha256 for each in self.sources)

    def held_out_of(self, corpus: Source) -> float:
        """The share of a corpus that it was trained on, which it has never seen."""
        record = self.load().record
        return min(
            record.held_out if record and each.role == TRAINING else each.held_out
            for each in self.sources
            if each.sha256 == corpus.sha256
        )

    def remembered(
        self, key: str, measure: Callable[[Tokenizer], Job[Any]], revive: Callable[[Any], T]
    ) -> Job[T]:
        """`measure` gives JSON. Stored figures that `revive` cannot take are measured again."""
        if key not in self._known:
            try:
                self._known[key] = revive(self._stored(key))
            except (TypeError, AttributeError, LookupError):
                figures = yield from measure(self.load())
                self._known[key] = revive(figures)
                self._store(key, figures)
        known: T = self._known[key]
        return known

    def _stored(self, key: str) -> Any:
        if self._experiment_id is None:
            return None
        place = {"experiment_id": self._experiment_id, "key": key}
        with self.database.reading() as connection:
            return connection.scalar(sa.select(schema.measurements.c.figures).filter_by(**place))

    def _store(self, key: str, figures: Any) -> None:
        if self._experiment_id is not None:
            row = {"experiment_id": self._experiment_id, "key": key, "figures": figures}
            insertion = schema.measurements.insert().prefix_with("OR REPLACE").values(row)
            # A project that cannot be written can still be looked at.
            with suppress(WorkbenchError), self.database.writing() as connection:
                connection.execute(insertion)
