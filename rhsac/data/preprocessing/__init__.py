"""From raw values to a log scale, by a fitted Preprocessor."""
