"""This package turns files, folders and archives into blocks of documents.

Start at `sources.Files`. It asks `selection` which files of a folder to read, `walking` opens each
one and finds its type, and `contents` hands it to the reader that `reading.FILE_TYPES` names.

Many generators here yield empty values while they work, so that the caller gets a chance to stop.
"""
