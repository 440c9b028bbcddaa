"""Corpora in blocks, and experiments."""

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "corpora",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("name", sa.Text),
        sa.Column("created", sa.Text, nullable=False),
        sa.Column("sha256", sa.Text),
        sa.Column("totals", sa.JSON),
        sa.PrimaryKeyConstraint("id", name="pk_corpora"),
        sa.UniqueConstraint("name", name="uq_corpora_name"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "blocks",
        _reference("blocks", "corpus_id", "corpora", "CASCADE"),
        sa.Column("position", sa.Integer, nullable=False),
        sa.Column("data", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("corpus_id", "position", name="pk_blocks"),
    )
    op.create_table(
        "experiments",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("created", sa.Text, nullable=False),
        sa.Column("program_version", sa.Text, nullable=False),
        sa.Column("algorithm", sa.Text, nullable=False),
        sa.Column("vocab_size", sa.Integer, nullable=False),
        sa.Column("bytes_per_token", sa.Float),
        sa.Column("model", sa.JSON, nullable=False),
        sa.Column("settings", sa.JSON),
        sa.Column("results", sa.JSON),
        sa.Column("arrays", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_experiments"),
        sa.UniqueConstraint("name", name="uq_experiments_name"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "experiment_corpora",
        _reference("experiment_corpora", "experiment_id", "experiments", "CASCADE"),
        sa.Column("position", sa.Integer, nullable=False),
        _reference("experiment_corpora", "corpus_id", "corpora", None),
        sa.PrimaryKeyConstraint("experiment_id", "position", name="pk_experiment_corpora"),
    )


def _reference(table: str, column: str, target: str, on_delete: str | None) -> sa.Column[int]:
    key = sa.ForeignKey(f"{target}.id", name=f"fk_{table}_{column}", ondelete=on_delete)
    return sa.Column(column, sa.Integer, key, nullable=False)
