"""From a feature vector to a sentence, and the scores for it."""
