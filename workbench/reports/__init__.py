"""This package holds results as tables and charts, and renders them without Qt."""
