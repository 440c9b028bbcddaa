"""A comparison measures several tokenizers on several texts, and says how sure each figure is."""
