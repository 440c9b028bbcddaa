"""The project file, and the operations that the window and the command line share."""
