"""Tasks that join two others: from a brain to a caption, and to a noun."""
