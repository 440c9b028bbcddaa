"""The functions that `workbench` itself offers to Python programs."""
