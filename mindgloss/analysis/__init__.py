"""What is made of finished results: tidy scores, groups of people and comparisons."""
