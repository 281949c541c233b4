"""Annotation of a list of miRNAs: names, targets, pathways and genomic positions."""
