"""Tokenizers: their vocabularies, histories and encoders."""
