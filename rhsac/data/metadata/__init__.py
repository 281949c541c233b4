"""Sample sheets, class labels and groups."""
