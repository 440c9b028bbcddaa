"""These are a project's tables. Each change needs a migration and a new `FORMAT_VERSION`."""

import sqlalchemy as sa

APPLICATION_ID = int.from_bytes(b"TokW")
FORMAT_VERSION = 4
OLDEST_FORMAT_VERSION = 3

# Named constraints can be altered by later migrations.
metadata = sa.MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "uq": "uq_%(table_name)s_%(column_0_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
    }
)

corpora = sa.Table(
    "corpora",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    # A corpus is complete once it has a name. Without one it is on its way in or out, and unlisted.
    sa.Column("name", sa.Text),
    sa.Column("created", sa.Text, nullable=False),
    sa.Column("sha256", sa.Text),
    sa.Column("totals", sa.JSON),
    sa.Column("origin", sa.Text, nullable=False, server_default=""),
    sa.Column("note", sa.Text, nullable=False, server_default=""),
    # Corpora of one parallel set are the same lines in their languages.
    sa.Column("language", sa.Text),
    sa.Column("parallel_set", sa.Text),
    # A row in the trash has the number of its deletion here, which frees its name.
    sa.Column("deleted", sa.Integer, nullable=False, server_default="0"),
    sa.UniqueConstraint("name", "deleted"),
    sqlite_autoincrement=True,
)

blocks = sa.Table(
    "blocks",
    metadata,
    sa.Column("corpus_id", sa.ForeignKey("corpora.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("position", sa.Integer, primary_key=True),
    sa.Column("data", sa.LargeBinary, nullable=False),
)

profiles = sa.Table(
    "profiles",
    metadata,
    sa.Column("corpus_id", sa.ForeignKey("corpora.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("arrays", sa.LargeBinary, nullable=False),
)

experiments = sa.Table(
    "experiments",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("created", sa.Text, nullable=False),
    sa.Column("program_version", sa.Text, nullable=False),
    sa.Column("algorithm", sa.Text, nullable=False),
    sa.Column("vocab_size", sa.Integer, nullable=False),
    sa.Column("bytes_per_token", sa.Float),
    sa.Column("note", sa.Text, nullable=False, server_default=""),
    sa.Column("flag", sa.Text, nullable=False, server_default=""),
    sa.Column("held_out_share", sa.Float),
    sa.Column("tags", sa.JSON, nullable=False, server_default="[]"),
    sa.Column("checksum", sa.Text),
    sa.Column("deleted", sa.Integer, nullable=False, server_default="0"),
    # No id is used twice, so this may outlast the experiment that it names.
    sa.Column("parent_id", sa.Integer),
    sa.Column("spec", sa.JSON, nullable=False),
    sa.Column("plan", sa.JSON(none_as_null=True)),
    sa.Column("results", sa.JSON(none_as_null=True)),
    # Last, so that listing experiments does not read past it.
    sa.Column("arrays", sa.LargeBinary, nullable=False),
    sa.UniqueConstraint("name", "deleted"),
    sqlite_autoincrement=True,
)

experiment_corpora = sa.Table(
    "experiment_corpora",
    metadata,
    sa.Column(
        "experiment_id", sa.ForeignKey("experiments.id", ondelete="CASCADE"), primary_key=True
    ),
    # The source at this place in the plan is this corpus, whose latest name outlasts it.
    sa.Column("position", sa.Integer, primary_key=True),
    sa.Column("corpus_id", sa.ForeignKey("corpora.id", ondelete="SET NULL")),
    sa.Column("name", sa.Text, nullable=False),
)

measurements = sa.Table(
    "measurements",
    metadata,
    sa.Column(
        "experiment_id", sa.ForeignKey("experiments.id", ondelete="CASCADE"), primary_key=True
    ),
    # What was measured, and a hash of the text.
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("figures", sa.JSON, nullable=False),
)
