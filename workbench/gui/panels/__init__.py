"""Each module or folder here is one panel of the window. No panel imports another."""
