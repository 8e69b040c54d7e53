"""One Transformer, and the chat systems that vary it.

Shape letters: R rows, K examples in a row, S source, T target and H history positions in a row,
L any of those three, D width, A attention heads, Z latent size, V vocabulary size.
"""
