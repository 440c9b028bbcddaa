"""The tables of the first released format."""

import sqlalchemy as sa
from alembic import op

revision = "3"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "corpora",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("name", sa.Text),
        sa.Column("created", sa.Text, nullable=False),
        sa.Column("sha256", sa.Text),
        sa.Column("totals", sa.JSON),
        sa.Column("origin", sa.Text, nullable=False, server_default=""),
        sa.Column("note", sa.Text, nullable=False, server_default=""),
        sa.Column("language", sa.Text),
        sa.Column("parallel_set", sa.Text),
        sa.PrimaryKeyConstraint("id", name="pk_corpora"),
        sa.UniqueConstraint("name", name="uq_corpora_name"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "blocks",
        _owner("blocks", "corpus_id", "corpora"),
        sa.Column("position", sa.Integer, nullable=False),
        sa.Column("data", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("corpus_id", "position", name="pk_blocks"),
    )
    op.create_table(
        "profiles",
        _owner("profiles", "corpus_id", "corpora"),
        sa.Column("arrays", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("corpus_id", name="pk_profiles"),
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
        sa.Column("note", sa.Text, nullable=False, server_default=""),
        sa.Column("model", sa.JSON, nullable=False),
        sa.Column("settings", sa.JSON),
        sa.Column("results", sa.JSON),
        sa.Column("arrays", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_experiments"),
        sa.UniqueConstraint("name", name="uq_experiments_name"),
        sqlite_autoincrement=True,
    )
    corpus = sa.ForeignKey(
        "corpora.id", name="fk_experiment_corpora_corpus_id", ondelete="SET NULL"
    )
    op.create_table(
        "experiment_corpora",
        _owner("experiment_corpora", "experiment_id", "experiments"),
        sa.Column("position", sa.Integer, nullable=False),
        sa.Column("corpus_id", sa.Integer, corpus),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("sha256", sa.Text, nullable=False),
        sa.Column("weight", sa.Integer, nullable=False),
        sa.Column("language", sa.Text),
        sa.Column("role", sa.Text, nullable=False, server_default="training"),
        sa.Column("held_out", sa.Float, nullable=False, server_default="0"),
        sa.PrimaryKeyConstraint("experiment_id", "position", name="pk_experiment_corpora"),
    )
    op.create_table(
        "measurements",
        _owner("measurements", "experiment_id", "experiments"),
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("figures", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("experiment_id", "key", name="pk_measurements"),
    )


def _owner(table: str, column: str, target: str) -> sa.Column[int]:
    key = sa.ForeignKey(f"{target}.id", name=f"fk_{table}_{column}", ondelete="CASCADE")
    return sa.Column(column, sa.Integer, key, nullable=False)
