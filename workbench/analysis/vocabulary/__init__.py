"""Listing and comparing vocabularies."""
