"""What every part of the data layer shares: the raw table, options, names and headings."""
