"""Entity linking after YODIE: index, spotting, scores, selection, formats and training."""
