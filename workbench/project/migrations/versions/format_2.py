"""Notes, corpus profiles, and weights and hashes of an experiment's corpora."""

import sqlalchemy as sa
from alembic import op

revision = "2"
down_revision = "1"


def upgrade() -> None:
    op.add_column("corpora", _text("origin"))
    op.add_column("corpora", _text("note"))
    op.create_table(
        "profiles",
        sa.Column("corpus_id", sa.Integer, _corpus("profiles", "CASCADE"), nullable=False),
        sa.Column("arrays", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("corpus_id", name="pk_profiles"),
    )
    rebuilt = {"sqlite_autoincrement": True}
    with op.batch_alter_table("experiments", recreate="always", table_kwargs=rebuilt) as table:
        table.add_column(_text("note"), insert_before="model")

    op.rename_table("experiment_corpora", "old_links")
    experiment = sa.ForeignKey(
        "experiments.id", name="fk_experiment_corpora_experiment_id", ondelete="CASCADE"
    )
    op.create_table(
        "experiment_corpora",
        sa.Column("experiment_id", sa.Integer, experiment, nullable=False),
        sa.Column("position", sa.Integer, nullable=False),
        sa.Column("corpus_id", sa.Integer, _corpus("experiment_corpora", "SET NULL")),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("sha256", sa.Text, nullable=False),
        sa.Column("weight", sa.Integer, nullable=False),
        sa.PrimaryKeyConstraint("experiment_id", "position", name="pk_experiment_corpora"),
    )
    op.execute(
        "INSERT INTO experiment_corpora "
        "SELECT experiment_id, position, corpus_id, name, sha256, 1 "
        "FROM old_links JOIN corpora ON corpora.id = corpus_id"
    )
    op.drop_table("old_links")


def _text(name: str) -> sa.Column[str]:
    return sa.Column(name, sa.Text, nullable=False, server_default="")


def _corpus(table: str, on_delete: str) -> sa.ForeignKey:
    return sa.ForeignKey("corpora.id", name=f"fk_{table}_corpus_id", ondelete=on_delete)
