"""These functions say where the window keeps its files, and where it offers to export."""

from pathlib import Path

from platformdirs import user_data_path, user_documents_path


def data_folder() -> Path:
    """Return the folder of the preferences, the log and the first project."""
    return user_data_path("tokenizer-workbench", appauthor=False)


def export_folder(project: Path) -> Path:
    """Return the project's folder, or Documents if the project is in the hidden data folder."""
    is_hidden = project.is_relative_to(data_folder())
    return user_documents_path() if is_hidden else project.parent
