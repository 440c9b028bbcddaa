"""Alembic migrations: one module in `versions` per format version."""
