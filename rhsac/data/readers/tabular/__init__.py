"""Text tables, workbooks and DataFrames: their header, axes and layout."""
