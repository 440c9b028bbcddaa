"""Trimming and editing any tokenizer that our own engine runs, and measuring what that changes."""
