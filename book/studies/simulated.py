# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# (study-simulated)=
# # The simulated study

# %% tags=["remove-input", "sections"]
from rhsac.figures.study_page import study_page

study_page("simulated")
