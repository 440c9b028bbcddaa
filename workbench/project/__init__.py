"""This package has `Project`, the one door through which every front end uses a project."""
