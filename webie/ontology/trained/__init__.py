"""Triple extraction that is learned from example sentences.

Four linear models run in a row: where names may start and end (`boundaries`), which of those stretches are names and of
what type (`spans`), which property joins two names (`pairs`), and which triples to keep (`reranker`).
"""
