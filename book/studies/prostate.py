# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# (study-prostate)=
# # Prostate cancer (GSE21036), as deposited
#
# This page is for the matrix that GEO holds. {doc}`prostate_raw` has the same arrays under our preprocessing, with results that come with the book.

# %% tags=["remove-input", "sections"]
from rhsac.figures.study_page import show_study_page

show_study_page("prostate")
