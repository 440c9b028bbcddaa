"""Languages and parallel sets, the roles of a run's corpora, and stored measurements."""

import sqlalchemy as sa
from alembic import op

revision = "3"
down_revision = "2"


def upgrade() -> None:
    op.add_column("corpora", sa.Column("language", sa.Text))
    op.add_column("corpora", sa.Column("parallel_set", sa.Text))
    for column in (
        sa.Column("language", sa.Text),
        sa.Column("role", sa.Text, nullable=False, server_default="training"),
        sa.Column("held_out", sa.Float, nullable=False, server_default="0"),
    ):
        op.add_column("experiment_corpora", column)
    experiment = sa.ForeignKey(
        "experiments.id", name="fk_measurements_experiment_id", ondelete="CASCADE"
    )
    op.create_table(
        "measurements",
        sa.Column("experiment_id", sa.Integer, experiment, nullable=False),
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("figures", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("experiment_id", "key", name="pk_measurements"),
    )
