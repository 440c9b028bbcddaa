"""The merge engine and the merge rules, which BPE and WordPiece share."""
