"""Alembic migrates a project with one module in `versions` for each format."""
