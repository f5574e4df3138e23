"""How well the product search ranks, beside plain BM25 and the embedding model alone."""
