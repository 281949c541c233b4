# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# (study-breast_er)=
# # Breast, by estrogen receptor

# %% tags=["remove-input", "sections"]
from rhsac.figures.study_page import show_study_page

show_study_page("breast_er")
