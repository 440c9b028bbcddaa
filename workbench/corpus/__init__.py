"""Files to documents, and corpus statistics."""
