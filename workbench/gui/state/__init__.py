"""The panels share this state: the workspace, the run queue and the compared tokenizers."""
