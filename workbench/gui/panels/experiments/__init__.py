"""The Experiments panel lists, imports, exports and manages tokenizers."""
