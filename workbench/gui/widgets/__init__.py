"""These reusable widgets know nothing of the workspace."""
