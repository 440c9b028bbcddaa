"""The dialogs that extend a tokenizer, and that train a parity-aware one."""
