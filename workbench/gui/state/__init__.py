"""The panels share this state: the open project with its selection, and the run queue."""
