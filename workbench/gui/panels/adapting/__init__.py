"""Extending, trimming, editing and auditing the selected tokenizer."""
