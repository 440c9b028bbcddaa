"""The list of experiments, and what can be done to one."""
