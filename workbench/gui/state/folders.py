"""Where the window keeps its own files, and where it offers to put the user's."""

from pathlib import Path

from platformdirs import user_data_path, user_documents_path


def data_folder() -> Path:
    return user_data_path("tokenizer-workbench", appauthor=False)


def export_folder(project: Path) -> Path:
    """Beside the project, unless that is in the data folder, which file managers hide."""
    is_hidden = project.is_relative_to(data_folder())
    return user_documents_path() if is_hidden else project.parent
