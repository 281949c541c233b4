"""The book's Sphinx extension, ``extension.py``, and its parts. Only Sphinx imports them."""
