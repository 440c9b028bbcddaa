"""A GGUF file of llama.cpp holds a vocabulary among its metadata, and names its split."""
