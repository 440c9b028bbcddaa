"""Each module here has the `upgrade` that brings a project from the format before to its own."""
