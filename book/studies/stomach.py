# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# (study-stomach)=
# # Gastric cancer (GSE28700)

# %% tags=["remove-input", "sections"]
from rhsac.figures.study_page import study_page

study_page("stomach")
