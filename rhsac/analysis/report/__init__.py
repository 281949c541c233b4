"""The templates, text and figures of the analysis and validation reports."""
