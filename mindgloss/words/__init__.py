"""WordNet, corpora, word vectors and sentence encoders."""
