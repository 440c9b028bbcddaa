"""The shell arranges the panels, and builds the menus from what they declare."""
