# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# (study-serum_qpcr)=
# # Breast cancer, in serum

# %% tags=["remove-input", "sections"]
from rhsac.figures.study_page import show_study_page

show_study_page("serum_qpcr")
