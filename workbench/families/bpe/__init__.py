"""Byte-pair encoding (BPE), on bytes or on characters."""
