"""WordPiece is learned by merges, and encodes by the longest prefix."""
