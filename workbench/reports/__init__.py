"""Results as tables and charts, and their renderers that need no Qt."""
