"""The Corpora panel lists the corpora and adds new ones."""
